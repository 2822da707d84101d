import { shellQuote } from '../model/text.js';

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;
const SHELL_TOKEN = /\\.|"(?:\\.|[^"\\])*"|'[^']*'|\$\{((?:RELCHECK|AMQP)_\w+)\}/gs;

export function variablesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].map(([, name]) => name!);
}

export function expand(text: string, env: NodeJS.ProcessEnv): string {
  return text.replace(VARIABLE, (whole, name: string) => env[name] ?? whole);
}

/**
 * Leaves each `${VAR}` for the shell to fill in, so that a value is never read as code. It works inside single quotes
 * too, and a path of relcheck's own stays one word even with a space in it.
 */
export function forShell(command: string, env: NodeJS.ProcessEnv): string {
  return command.replace(SHELL_TOKEN, (token, bare?: string) => {
    if (token.startsWith("'")) return token.replace(VARIABLE, `'"$&"'`);
    const value = bare && env[bare];
    return value && shellQuote(value) !== value ? `"${token}"` : token;
  });
}
