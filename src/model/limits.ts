export const MAX_MESSAGES = 20_000_000;
export const MAX_SEED = 2 ** 31 - 1;
