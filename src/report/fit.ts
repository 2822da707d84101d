/** Halves one cap after another, in their order, until what `render` makes of them is small enough. */
export function fitted<Caps extends Record<keyof Caps, number>>(
  maxBytes: number,
  widest: Caps,
  render: (caps: Caps) => string,
): string {
  const caps: Record<keyof Caps, number> = { ...widest };
  for (;;) {
    const text = render(caps as Caps);
    const name = (Object.keys(caps) as (keyof Caps)[]).find((cap) => caps[cap] > 1);
    if (name === undefined || Buffer.byteLength(text) <= maxBytes) return text;
    caps[name] = Math.floor(caps[name] / 2);
  }
}
