import type { Location } from '../config.js';
import { type ConfigDirective, isNamed, type Section } from './section.js';

export interface Note extends Location {
  readonly message: string;
}

const LOGS = 'logs go to stderr';

/** What takes the place of settings that have no equivalent, by lower-case name. */
const SUCCESSORS = new Map([
  ['host', 'if people reach the server under this name, set Server.PublicUrl'],
  ['threads', 'the server needs no tuning of this kind'],
  ['queuesize', 'see Limits.RequestsPerSecond'],
  ['serverlog', LOGS],
  ['indexlog', LOGS],
  ['debug', 'see Server.LogLevel and "yserver explain"'],
  ['tempdir', 'all files are written in IndexDir'],
  ['stopwordfile', 'every word is indexed, and ranking discounts the common ones'],
  ['storearchive', 'the text is always stored'],
  ['module', 'common formats are built in; for others see Module and Command under DocFormat'],
  ['inherited', 'a nested area always inherits'],
]);

/** Hands out the parts of a native config and remembers which, so that none is dropped in silence. */
export class Translation {
  readonly notes: Note[] = [];
  private readonly taken = new Set<ConfigDirective | Section>();
  private readonly variables = new Set<string>();

  note({ location }: ConfigDirective | Section, message: string): void {
    this.notes.push({ ...location, message });
  }

  /** As in the original, the last of a repeated key counts. */
  directive(section: Section, name: string): ConfigDirective | undefined {
    const all = section.directives.filter((directive) => isNamed(directive, name));
    const last = all.at(-1);
    for (const directive of all) {
      if (last && directive !== last && !this.taken.has(directive)) {
        this.note(
          directive,
          `${directive.name} is left out, because line ${last.location.line} overwrites it`,
        );
      }
      this.taken.add(directive);
    }
    return last?.value ? last : undefined;
  }

  /** The lines of a section whose keys are not fixed, such as `<Headers>`. */
  directives(section: Section): ConfigDirective[] {
    return this.take(section.directives);
  }

  attribute(section: Section, name: string): string | undefined {
    return this.take(section.attributes.filter((attribute) => isNamed(attribute, name))).at(-1)?.value;
  }

  sections(section: Section, name: string): Section[] {
    return this.take(section.sections.filter((child) => isNamed(child, name)));
  }

  /** A reference to a new environment variable, to stand in place of a secret. */
  secret(directive: ConfigDirective, nameParts: readonly string[], content = 'its value'): string {
    const words = nameParts.flatMap((part) => part.toUpperCase().match(/[A-Z\d]+/g) ?? []);
    const stem = words.join('_').replace(/^\d/, '_$&');
    let name = stem;
    for (let number = 2; this.variables.has(name); number++) name = `${stem}_${number}`;
    this.variables.add(name);
    this.note(
      directive,
      `${directive.name} is not copied: set the environment variable ${name} to ${content}`,
    );
    return `\${${name}}`;
  }

  /** Notes all that nobody took. It shows no values, since one may be a password. */
  noteLeftovers(section: Section): void {
    const noteUnlessTaken = (part: ConfigDirective | Section, label: string) => {
      if (this.taken.has(part)) return;
      const successor = SUCCESSORS.get(part.name.toLowerCase());
      this.note(part, `${label} has no equivalent${successor ? `: ${successor}` : ''}`);
    };
    for (const attribute of section.attributes) {
      noteUnlessTaken(attribute, `${attribute.name} of <${section.name}>`);
    }
    for (const directive of section.directives) noteUnlessTaken(directive, directive.name);
    for (const child of section.sections) {
      noteUnlessTaken(child, `<${child.name}>`);
      this.noteLeftovers(child);
    }
  }

  private take<Part extends ConfigDirective | Section>(parts: Part[]): Part[] {
    for (const part of parts) this.taken.add(part);
    return parts;
  }
}
