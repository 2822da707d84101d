import { rawProperties } from './raw-messages.js';
import { type Edit, editProperties } from './raw-properties.js';
import type { Letter } from './reader.js';
import type { Sender, Sent } from './sender.js';

const USER_ID_HEADER = 'x-original-user-id';
const CC_HEADER = 'x-original-cc';
/** A quorum queue stamps these on a redelivery. They tell of the dead-letter queue, not of the message. */
const REDELIVERY_HEADERS = ['x-delivery-count', 'x-acquired-count'];

/** Sends copies that are as near to the original, byte for byte, as the broker lets this user make them. */
export class Copier {
  constructor(
    private readonly sender: Sender,
    private readonly stampsRedeliveries: boolean,
    private readonly warnings: Set<string>,
  ) {}

  /** What would have to change for the broker to take a copy into this queue, and into no other. */
  async alteration(letter: Letter, queue: string): Promise<'user-id' | 'cc' | undefined> {
    if (await this.hasForeignUserId(letter)) return 'user-id';
    return hasCc(letter) && !(await this.sender.privateExchange(queue)) ? 'cc' : undefined;
  }

  async copy(letters: Letter[], queue: string, keyOf: (letter: Letter) => string): Promise<Sent[]> {
    const messages = [];
    for (const letter of letters) {
      // The default exchange makes the queue's name the routing key, and a second death would be routed by that.
      const key = keyOf(letter);
      const exchange = key === queue && !hasCc(letter) ? '' : await this.sender.privateExchange(queue);
      if (exchange === undefined && key !== queue) {
        this.warnings.add(
          `Messages sent to "${queue}" now have its name as their routing key, and a dead-letter exchange may route ` +
            'by that. To keep the key, give this user all permissions on "relcheck.redrive.*" and write on the queue.',
        );
      }
      const properties = await this.propertiesOf(letter, exchange === undefined);
      messages.push({ exchange: exchange ?? '', routingKey: exchange ? key : queue, properties, body: letter.content });
    }
    return this.sender.send(messages);
  }

  private async propertiesOf(letter: Letter, ccWouldRoute: boolean): Promise<Buffer> {
    const edit: Edit = { headers: new Map() };
    if (this.stampsRedeliveries && letter.fields.redelivered)
      for (const name of REDELIVERY_HEADERS) if (letter.properties.headers?.[name]) edit.headers.set(name, null);
    if (ccWouldRoute && hasCc(letter)) {
      edit.headers.set('CC', CC_HEADER);
      this.warnings.add(`A CC header would have been routed again, so it was renamed ${CC_HEADER}.`);
    }
    if (await this.hasForeignUserId(letter)) {
      edit.userIdHeader = USER_ID_HEADER;
      this.warnings.add(
        `This user may not publish another's user_id, so it was moved to the header ${USER_ID_HEADER}.`,
      );
    }
    const raw = rawProperties(letter.properties);
    return edit.headers.size > 0 || edit.userIdHeader ? editProperties(raw, edit) : raw;
  }

  private async hasForeignUserId({ properties: { userId } }: Letter): Promise<boolean> {
    return userId !== undefined && !(await this.sender.mayClaim(userId));
  }
}

function hasCc({ properties }: Letter): boolean {
  return properties.headers?.CC !== undefined;
}
