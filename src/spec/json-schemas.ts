import * as z from 'zod';
import { appSchema } from './app-schema.js';
import { scenarioSchema } from './scenario-schema.js';

/** For editors, by file name: the very schemas that validate. */
export function jsonSchemas(): Record<string, object> {
  const convert = (title: string, schema: z.ZodType): object => ({
    title,
    ...z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }),
  });
  return {
    'app.schema.json': convert('relcheck app file', appSchema),
    'scenario.schema.json': convert('relcheck scenario file', scenarioSchema),
  };
}
