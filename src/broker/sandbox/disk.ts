import { existsSync, mkdirSync, renameSync, truncateSync, writeFileSync } from 'node:fs';
import which from 'which';
import { CannotRunError, messageOf } from '../../model/errors.js';
import type { Cleanup, Owned } from '../../system/cleanup.js';
import { runProgram } from '../../system/run-program.js';

const SPARSE_IMAGE_BYTES = 8 * 2 ** 30;
const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;
const NEEDS = 'Cutting power needs Linux, the right to mount (root), a loop device and mkfs.ext4';

/** Why this machine cannot cut a disk's power, if that can be told without trying. */
export function powerSwitchObstacle(): string | undefined {
  if (process.platform !== 'linux') return `${NEEDS}; this is not Linux.`;
  if (process.getuid!() !== 0) return `${NEEDS}; this user is not root.`;
  if (!existsSync('/dev/loop-control')) return `${NEEDS}; there is no /dev/loop-control.`;
  return which.sync('mkfs.ext4', { path: PATH, nothrow: true }) ? undefined : `${NEEDS}; install e2fsprogs.`;
}

/** A folder on a loop-mounted image. The image holds what was synced, and the page cache above it holds the rest. */
export class Disk {
  private readonly image: string;
  private mounted: Owned | undefined;

  private constructor(
    private readonly cleanup: Cleanup,
    private readonly folder: string,
  ) {
    this.image = `${folder}.img`;
  }

  static async create(cleanup: Cleanup, folder: string): Promise<Disk> {
    const obstacle = powerSwitchObstacle();
    if (obstacle) throw new CannotRunError('cannot-mount', obstacle);
    const disk = new Disk(cleanup, folder);
    mkdirSync(folder);
    writeFileSync(disk.image, '');
    truncateSync(disk.image, SPARSE_IMAGE_BYTES);
    await disk.run('mkfs.ext4', '-q', '-F', '-J', 'size=16', '-E', 'lazy_journal_init=1', disk.image);
    await disk.mount().catch((error: unknown) => {
      throw new CannotRunError('cannot-mount', `${NEEDS}; ${messageOf(error)}`);
    });
    return disk;
  }

  async sync(): Promise<void> {
    await this.run('sync', '--file-system', this.folder);
  }

  /** The image is copied first, because unmounting writes everything out. */
  async dropUnsynced(): Promise<void> {
    await this.run('cp', '--sparse=always', this.image, `${this.image}.copy`);
    await this.mounted!.erase();
    renameSync(`${this.image}.copy`, this.image);
    await this.mount();
  }

  private async mount(): Promise<void> {
    this.mounted = this.cleanup.own({ kind: 'mount', path: this.folder });
    // No periodic journal commit may change the image while it is being copied.
    await this.run('mount', '-o', 'loop,commit=3600,noinit_itable', this.image, this.folder);
  }

  private run(file: string, ...args: string[]): Promise<string> {
    return runProgram(this.cleanup, file, args, { env: { PATH } });
  }
}
