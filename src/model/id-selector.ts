/** Where a message carries its id. */
export type IdSelector =
  | { in: 'property'; name: 'messageId' | 'correlationId' }
  | { in: 'header'; name: string }
  | { in: 'json'; path: string[] };

export function parseIdSelector(text: string): IdSelector | undefined {
  const [, place = '', name = ''] = /^\s*(\w+)\s*:\s*(\S.*?)\s*$/.exec(text) ?? [];
  switch (place.toLowerCase()) {
    case 'header':
      return { in: 'header', name };
    case 'json':
      return {
        in: 'json',
        path: name
          .replace(/^\$\.?/, '')
          .split(/[.[\]]/)
          .filter(Boolean),
      };
    case 'property':
      if (/^message[-_]?id$/i.test(name)) return { in: 'property', name: 'messageId' };
      if (/^correlation[-_]?id$/i.test(name)) return { in: 'property', name: 'correlationId' };
  }
  return undefined;
}

export function formatIdSelector(selector: IdSelector): string {
  return `${selector.in}:${selector.in === 'json' ? selector.path.join('.') : selector.name}`;
}
