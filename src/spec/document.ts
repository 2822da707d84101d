import { readFileSync, statSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import type * as z from 'zod';
import { messageOf, UsageError } from '../model/errors.js';
import { explainIssues, type Path } from './issues.js';

export const MAX_FILE_BYTES = 256 * 1024;
export const MAX_ALIASES = 100;

/** A text file, without its BOM. */
export function readText(path: string, maxBytes: number): string {
  try {
    const stat = statSync(path);
    if (!stat.isFile()) throw new Error('it is not a file');
    if (stat.size > maxBytes) throw new Error(`it has ${stat.size} bytes, and the limit is ${maxBytes / 1024} KiB`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: 'there is no such file',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text; save it as UTF-8',
    };
    throw new UsageError(
      'bad-file',
      `${path}: ${causes[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}`,
    );
  }
}

/** A YAML file that can say on which line a value stands. */
export class SourceFile {
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(
    readonly path: string,
    text: string = readText(path, MAX_FILE_BYTES),
  ) {
    if (text.includes('\0')) throw this.errorAt(0, 'it holds NUL bytes, as UTF-16 does; save it as UTF-8');
    // To YAML a lone CR ends a line too, which the parser does not know.
    const lines = text.replace(/\r(?!\n)/g, '\n');
    this.document = parseDocument(lines, { lineCounter: this.lines, merge: true, prettyErrors: false });
    // Where YAML wants a space, this would quietly become part of a key.
    const noBreak = lines.search(/\u00a0(?<=(?:^ *|\w:).)/m);
    if (noBreak !== -1) throw this.errorAt(noBreak, 'this is a no-break space, as from a web page; type a plain one');
    const [problem] = [...this.document.errors, ...this.document.warnings];
    if (problem) throw this.errorAt(problem.pos[0], problem.message + hintAt(lines, problem.pos[0]));
    visit(this.document, {
      // Version 3.10 must not become 3.1, nor a long number lose its last digits.
      Scalar(_, node) {
        if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
      },
    });
  }

  parse<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    const result = schema.safeParse(this.content(), { reportInput: true });
    if (result.success) return result.data;
    const problems = explainIssues(result.error.issues).map(({ path, cause }) => this.error(path, cause).message);
    throw new UsageError('bad-file', [...new Set(problems)].slice(0, 5).join('\n'));
  }

  /** Points at the nearest thing on the path that the file has. */
  error(path: Path, cause: string): UsageError {
    const name = path
      .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
      .join('')
      .replace(/^\./, '');
    return this.errorAt(this.offsetOf(path), name ? `${name}: ${cause}` : cause);
  }

  private content(): unknown {
    if (this.document.contents === null) throw this.errorAt(0, 'the file is empty');
    try {
      return this.document.toJS({ maxAliasCount: MAX_ALIASES });
    } catch (error) {
      const tooMany = messageOf(error).includes('Excessive alias');
      throw this.errorAt(
        0,
        tooMany ? `its aliases expand more than ${MAX_ALIASES} times, which is the limit` : messageOf(error),
      );
    }
  }

  private offsetOf(path: Path): number {
    if (path.length === 0) return 0;
    const parent = this.document.getIn(path.slice(0, -1), true);
    const key =
      isMap(parent) && parent.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === path.at(-1))?.key;
    const node = key || this.document.getIn(path, true);
    return isNode(node) && node.range ? node.range[0] : this.offsetOf(path.slice(0, -1));
  }

  private errorAt(offset: number, cause: string): UsageError {
    const { line, col } = this.lines.linePos(offset);
    return new UsageError('bad-file', `${this.path}:${line || 1}:${col || 1}: ${cause}`);
  }
}

/** The slips behind a syntax error that the parser's own words do not point to. */
function hintAt(text: string, offset: number): string {
  if (text[offset - 1] === '$') return '. Inside { } or [ ], put quotes around a value with ${…} in it';
  return text.startsWith('```') ? '. Leave out the ``` lines around the YAML' : '';
}
