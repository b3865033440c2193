#!/usr/bin/env node
// The `tensorlet` command.
import { createContext } from '../index.js';
import { inspect } from './inspect.js';
import { type Command, HELP, parseOptions, UsageError } from './options.js';
import { profile } from './profile.js';
import { run } from './run.js';
import { inert, toJson } from './text.js';

declare const VERSION: string;

const COMMANDS = new Map<string, Command>(Object.entries({ inspect, run, profile }));

async function main(args: string[]): Promise<string> {
  const { options, positionals } = parseOptions(args);
  if (options.version) return VERSION;
  if (options.help || positionals[0] === 'help') return HELP;
  const [name, model, ...extra] = positionals;
  const command = COMMANDS.get(name);
  if (!command) throw new UsageError(name ? `there is no command '${name}'` : 'give a command');
  if (!model || extra.length) throw new UsageError(`${name} takes one model`);
  const tl = await createContext(options.threads ? { threads: Number(options.threads) } : {});
  try {
    const graph = await tl.loadGraph(model, { signature: options.signature });
    const { data, lines } = command(tl, graph, options);
    return options.json ? toJson(data) : lines.map(inert).join('\n');
  } finally {
    tl.dispose();
  }
}

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const args = process.argv.slice(2);
try {
  console.log(await main(args));
} catch (error) {
  const { code, message } = error as { code?: string; message: string };
  if (!code) throw error;
  const isUsage = error instanceof UsageError;
  if (args.includes('--json')) console.log(toJson({ error: { code, message } }));
  console.error(`tensorlet: ${inert(message)}${isUsage ? '\nSee tensorlet --help.' : ''}`);
  process.exitCode = isUsage ? 2 : 1;
}
