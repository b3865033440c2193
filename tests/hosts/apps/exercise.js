/** Work that is large enough to start the workers, then to use them. */
export async function exercise(createContext, options, copy = (_, x) => x) {
  const tl = await createContext({ threads: 2, ...options });
  const x = copy(tl, tl.ones([300, 300], 'float32'));
  const sums = new Set();
  for (let round = 0; round < 6; round++) {
    sums.add(tl.tidy(() => x.matMul(x).max().item()));
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  const report = { sums: [...sums], text: tl.tensor(['é']).item(), ...tl.features };
  tl.dispose();
  return report;
}

export const reportOf = (outcome) =>
  outcome.catch(({ name, code, message }) => ({ name, code, message }));

/** Sends a message, and gives the reply. */
export const ask = (port, message) =>
  new Promise((resolve) => {
    port.onmessage = ({ data }) => resolve(data);
    port.postMessage(message);
  });

/** Shows the outcome, or the error, where the test looks for it. */
export async function publish(outcome) {
  document.body.dataset.report = JSON.stringify(await reportOf(outcome));
}
