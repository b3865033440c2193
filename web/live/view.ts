import { openFile } from '../data/files.js';
import { attempt, on, onDrop, onPick, showError } from '../shell/actions.js';
import { byId, element, setText, setUsable } from '../shell/dom.js';
import { showFeatures } from '../shell/features.js';
import { formatCount, formatValue } from '../shell/format.js';
import { Charts } from './charts.js';
import { type Context, createLiveContext } from './context.js';
import { Gauges } from './gauges.js';
import { Player } from './player.js';
import { replay, type Source, simulate } from './sources.js';

/** The body of `openStream`, from the bundler. */
declare const PIPELINE_SOURCE: string;

const ROWS_A_FRAME = 8;
/** The correlations change slowly, and cost the most. */
const FRAMES_A_CORRELATION = 15;
const PAUSED = 'Paused. Pick any channel, or click a chart, to look at this moment.';
const STILL = 'Paused, because your system asks for reduced motion.';
const ENDED = 'That is the end of the file.';

class Dashboard {
  private readonly gauges: Gauges;
  private readonly picker = byId<HTMLSelectElement>('live-channel');
  private readonly slider = byId<HTMLInputElement>('live-position');
  private player!: Player;
  private charts!: Charts;
  /** Why it is not playing; empty if it is. */
  private halt = '';
  private chosenRow?: number;
  private frames = 0;

  constructor(private readonly tl: Context) {
    this.gauges = new Gauges(tl);
  }

  use(source: Source): void {
    const player = new Player(this.tl, source);
    this.charts?.dispose();
    this.player?.dispose();
    this.player = player;
    this.charts = new Charts(this.tl, player, (...mark) => attempt(() => this.choose(...mark)));
    this.chosenRow = undefined;
    this.picker.replaceChildren(...source.names.map((name, i) => new Option(name, `${i}`)));
    setText('live-source', source.label);
    setText('live-window', `${player.window}`);
    setUsable('live-simulate', player.isFile);
    const canSeek = player.isFile && source.length > player.span;
    byId('live-seek').hidden = !canSeek;
    if (canSeek) Object.assign(this.slider, { min: player.span, max: source.length });
    this.gauges.reset(player.end * source.names.length);
    const isStill = matchMedia('(prefers-reduced-motion: reduce)').matches;
    this.stop(player.hasEnded ? 'The whole file is shown.' : isStill ? STILL : '');
  }

  /** Draws everything, and says why it has stopped. With no reason, it plays. */
  private stop(reason: string): void {
    const { hasEnded, start } = this.player;
    this.halt = reason;
    setText('live-pause', !reason ? 'Pause' : hasEnded ? 'Replay' : 'Resume');
    setUsable('live-pause', !hasEnded || start > 0);
    this.draw();
  }

  draw(withCorrelation = true): void {
    const { player, charts, picker } = this;
    charts.draw(picker.selectedIndex, this.chosenRow);
    if (withCorrelation) charts.drawCorrelation();
    this.slider.valueAsNumber = player.end;
    setText('live-name', player.source.names[picker.selectedIndex]);
    setText(
      'live-status',
      this.describeChosen() || this.halt || 'Playing. Click a red mark to see it.',
    );
  }

  private describeChosen(): string {
    const { chosenRow: row, tl } = this;
    if (row === undefined) return '';
    const { source, shown, start } = this.player;
    const channel = this.picker.selectedIndex;
    const [x, z] = [shown.x, shown.z].map((it) =>
      tl.tidy(() => it.slice([row - start, channel], [1, 1]).item()),
    );
    const time = source.timeOf(row);
    const date = (): string =>
      new Date(time)
        .toISOString()
        .replace('T', ' ')
        .replace(/(\.000)?Z/, '');
    const when = source.timeName ? ` (${source.timeName} ${source.isDated ? date() : time})` : '';
    const score = Number.isFinite(z) ? `, ${z.toFixed(1)}σ from its mean` : '';
    const value = Number.isNaN(x) ? 'missing' : formatValue(x);
    return `Row ${formatCount(row)}${when}: ${source.names[channel]} is ${value}${score}.`;
  }

  toggle(): void {
    this.chosenRow = undefined;
    if (this.player.hasEnded) this.player.seek(0);
    this.stop(this.halt ? '' : PAUSED);
  }

  seek(): void {
    this.chosenRow = undefined;
    this.player.seek(this.slider.valueAsNumber);
    this.stop(this.player.hasEnded ? ENDED : PAUSED);
  }

  private choose(row: number, channel = this.picker.selectedIndex): void {
    const { player } = this;
    if (row < player.start || row >= player.end) player.seek(row + (player.span >> 1));
    this.chosenRow = row;
    this.picker.selectedIndex = channel;
    this.stop(PAUSED);
  }

  /** From the chosen row or, with none, from the far edge of the charts. */
  jump(direction: 1 | -1): void {
    const { player, chosenRow } = this;
    const from =
      chosenRow === undefined
        ? { row: direction > 0 ? player.start : player.end, channel: -1 }
        : { row: chosenRow, channel: this.picker.selectedIndex };
    const mark = player.findMark(from, direction);
    if (mark) {
      this.choose(mark.row, mark.channel);
    } else {
      this.stop(PAUSED);
      setText('live-status', `There is no ${direction > 0 ? 'later' : 'earlier'} anomaly.`);
    }
  }

  frame(): void {
    const { player, gauges } = this;
    if (this.halt || byId('live-part').hidden) {
      gauges.idle();
      return;
    }
    try {
      const { end } = player;
      gauges.addFrame(
        player.advance(ROWS_A_FRAME),
        (player.end - end) * player.source.names.length,
      );
      if (player.hasEnded) this.stop(ENDED);
      else this.draw(++this.frames % FRAMES_A_CORRELATION === 0);
    } catch (error) {
      this.halt = PAUSED;
      setText('live-pause', 'Resume');
      showError(error);
    }
  }
}

export async function start(): Promise<void> {
  const tl = await createLiveContext();
  showFeatures(tl);
  const dashboard = new Dashboard(tl);
  const open = (file: File): Promise<void> =>
    openFile(tl, file, (contents) => dashboard.use(replay(tl, file.name, contents)));
  dashboard.use(simulate(tl));
  on('live-channel', 'change', () => dashboard.draw(false));
  on('live-pause', 'click', () => dashboard.toggle());
  on('live-position', 'input', () => dashboard.seek());
  on('live-previous', 'click', () => dashboard.jump(-1));
  on('live-next', 'click', () => dashboard.jump(1));
  on('live-simulate', 'click', () => dashboard.use(simulate(tl)));
  onPick(byId('live-file'), ([file]) => open(file));
  onDrop('live', ({ files }) => open(files[0]));
  const lines = PIPELINE_SOURCE.split(/^/m);
  byId('live-code').append(
    ...lines.map((it) => element('span', it.includes('//') ? 'comment' : '', it)),
  );
  const frame = (): void => {
    requestAnimationFrame(frame);
    dashboard.frame();
  };
  frame();
}
