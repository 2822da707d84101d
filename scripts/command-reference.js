import { stripVTControlCharacters } from 'node:util';
import { Config, Help } from '@oclif/core';
import { dropStaleManifest } from '../dist/src/cli/manifest.js';

/** Each command's own help, as Markdown. */
export async function commandReference() {
  dropStaleManifest();
  const config = await Config.load(import.meta.url);
  const help = new Help(config, { maxWidth: 120, stripAnsi: true });
  return config.commands
    .filter(({ pluginName }) => pluginName === config.name)
    .toSorted((a, b) => a.id.localeCompare(b.id))
    .map((command) => {
      const text = stripVTControlCharacters(help.formatCommand({ ...command })).trim();
      return `## relcheck ${command.id.replaceAll(':', ' ')}\n\n${command.summary}\n\n\`\`\`text\n${text}\n\`\`\``;
    })
    .join('\n\n');
}
