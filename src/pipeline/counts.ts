/** How many orders points.db has dealt with. Rows of points are never deleted, so this need not count them. */
export const SETTLED = 'select (select coalesce(max(rowid), 0) from points) + (select count(*) from failures)';
