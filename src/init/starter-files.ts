import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { UsageError } from '../model/errors.js';
import { DEFAULT_APP_FILE } from '../spec/app.js';
import { packagePath } from '../system/package-path.js';

const WORKFLOW_FILE = '.github/workflows/relcheck.yml';
const SCHEMA = 'schemas/app.schema.json';

export interface StarterFile {
  path: string;
  /** False where a file of that name was there already. */
  written: boolean;
}

/** Writes, in the current folder, those of the app file and the workflow that are missing. */
export function writeStarterFiles(): StarterFile[] {
  const template = (name: string): string => readFileSync(packagePath(`templates/${name}`), 'utf8');
  const files = [
    create(DEFAULT_APP_FILE, `# yaml-language-server: $schema=${schemaLocation()}\n${template('app.yaml')}`),
    create(WORKFLOW_FILE, template('workflow.yml')),
  ];
  if (files.some(({ written }) => written)) return files;
  throw new UsageError(
    'exists',
    `${DEFAULT_APP_FILE} and ${WORKFLOW_FILE} are there already, and init overwrites nothing.`,
  );
}

/** The project's own copy is in the same place on a teammate's machine. */
function schemaLocation(): string {
  const installed = `./node_modules/relcheck/${SCHEMA}`;
  return existsSync(installed) ? installed : pathToFileURL(packagePath(SCHEMA)).href;
}

function create(path: string, text: string): StarterFile {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: 'wx' });
    return { path, written: true };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return { path, written: false };
    throw error;
  }
}
