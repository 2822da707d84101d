/** Lowers one cap after another, in their order, until what `render` makes of them is small enough. */
export function fitted<Caps extends Record<keyof Caps, number>>(
  maxBytes: number,
  widest: Caps,
  render: (caps: Caps) => string,
): string {
  const caps: Record<keyof Caps, number> = { ...widest };
  for (;;) {
    const text = render(caps as Caps);
    const name = (Object.keys(caps) as (keyof Caps)[]).find((cap) => caps[cap] > 1);
    const share = maxBytes / Buffer.byteLength(text);
    if (name === undefined || share >= 1) return text;
    caps[name] = Math.max(1, Math.floor(caps[name] * Math.min(share, 0.5)));
  }
}
