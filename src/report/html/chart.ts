/** What the page's script draws. It travels as JSON in an attribute, so it is never read as code. */
export interface Chart {
  /** Seconds; or places on an axis, one apart, with these names. */
  x: number[] | string[];
  series: { label: string; values: (number | null)[]; colour: string; look?: 'dashed' | 'area' | 'bars' }[];
  unit: 'messages' | 'ms';
  logarithmic?: boolean;
  bands?: { label?: string; from: number; to: number }[];
  height: number;
  /** Charts of one group share their cursor and their zoom. */
  group?: string;
}

/** They can be told apart on white and on black, and with the common kinds of colour blindness. */
export const COLOURS = [
  '#2f7ed8',
  '#0f9f76',
  '#d98a00',
  '#a262d6',
  '#d6569b',
  '#21a5c4',
  '#d4542a',
  '#808a96',
] as const;
