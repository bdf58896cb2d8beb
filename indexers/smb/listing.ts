/** What a share tells of a folder. */

export const ATTRIBUTES = { hidden: 0x2, folder: 0x10, reparsePoint: 0x400 };
export const UNKNOWN_ID = '0';

export interface SmbEntry {
  readonly name: string;
  readonly size: number;
  /** The bits of `FILE_ATTRIBUTE_*`. */
  readonly attributes: number;
  /** In milliseconds since 1970. */
  readonly modified: number;
  readonly created: number;
  /** Tells the files of one share apart, whatever their names. `UNKNOWN_ID` if the server has no such numbers. */
  readonly id: string;
}

export interface SmbListing {
  readonly id: string;
  readonly parentId: string;
  readonly entries: readonly SmbEntry[];
}
