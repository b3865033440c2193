/** Work that is large enough to start the workers, then to use them. */
export async function exercise(createContext, options) {
  const tl = await createContext(options);
  const x = tl.ones([300, 300], 'float32');
  const sums = new Set();
  for (let round = 0; round < 6; round++) {
    sums.add(tl.tidy(() => x.matMul(x).max().item()));
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  const report = { sums: [...sums], text: tl.tensor(['é']).item(), ...tl.features };
  tl.dispose();
  return report;
}

/** Shows the outcome, or the error, where the test looks for it. */
export async function publish(outcome) {
  const report = await outcome.catch(({ name, code, message }) => ({ name, code, message }));
  document.body.dataset.report = JSON.stringify(report);
}
