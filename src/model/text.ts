/** Makes text that came from outside safe for one line of a terminal: control and bidi characters become escapes. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\p{Cs}\ufffe\uffff]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
  });
}

/** Printable, and cut to a length, for a page that must stay small whatever an id or a process's output holds. */
export function clipped(text: string, most: number): string {
  return text.length > most ? `${printable(text.slice(0, most).replace(/[\ud800-\udbff]$/, ''))}…` : printable(text);
}

/** JSON.stringify leaves DEL, the C1 controls and bidi marks as they are, and a terminal would act on them. */
export function jsonText(value: object): string {
  return JSON.stringify(value).replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Hides the password of every URL in the text. */
export function redact(text: string): string {
  return text
    .replace(/(:\/\/[^\s:/]*):\S*@/g, '$1:***@')
    .replace(/([?&](?:password|pass|pwd|sslpassword)=)[^\s&]+/gi, '$1***');
}

export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function shellQuote(word: string): string {
  return /^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
