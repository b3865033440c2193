import uPlot from 'uplot';

export const BLUE = '#3b82f6';
export const RED = '#ef4444';

/** A chart that fills the width of its host. Its greys suit light and dark alike. */
export function createChart(
  host: HTMLElement,
  height: number,
  options: Pick<uPlot.Options, 'series' | 'bands'>,
): uPlot {
  const faint = { stroke: '#8892a633', width: 1 };
  const axis = { stroke: '#7c869b', grid: faint, ticks: faint };
  const chart = new uPlot(
    {
      ...options,
      width: host.clientWidth,
      height,
      scales: { x: { time: false } },
      axes: [
        { ...axis, size: 28, space: 90 },
        { ...axis, size: 46 },
      ],
      legend: { show: false },
      cursor: { show: false },
    },
    [],
    host,
  );
  new ResizeObserver(
    () => host.clientWidth && chart.setSize({ width: host.clientWidth, height }),
  ).observe(host);
  return chart;
}
