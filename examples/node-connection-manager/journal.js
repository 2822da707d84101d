import { appendFileSync, readFileSync } from 'node:fs';

/** A set of ids that outlives the process, one a line. It stands in for a database table. */
export function journal(name) {
  const path = `${process.env.DATA_DIR}/${name}.log`;
  const ids = new Set(readFileSync(path, { encoding: 'utf8', flag: 'a+' }).split('\n').filter(Boolean));
  return {
    ids,
    add(id) {
      if (!ids.has(id)) appendFileSync(path, `${id}\n`);
      ids.add(id);
    },
  };
}
