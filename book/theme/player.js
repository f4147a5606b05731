// Mounts each embedded player. The data comes as scripts, since a page on file:// may not fetch.

/* global GmpPlayer, path_to_root */

(() => {
  const loading = new Map();

  /** Runs a generated script once, and gives the data that it leaves on its element. */
  function load(path) {
    const start = (resolve, reject) => {
      const script = document.createElement("script");
      script.src = path_to_root + path;
      script.onload = () => resolve(script.data);
      script.onerror = () => reject(new Error(`cannot load ${path}`));
      document.head.append(script);
    };
    if (!loading.has(path)) loading.set(path, new Promise(start));
    return loading.get(path);
  }

  /** Runs share their source files, so each names them by path. */
  async function withSources(run) {
    return { ...run, files: await Promise.all(run.files.map(load)) };
  }

  async function mount(host) {
    const { run, step, follow } = host.dataset;
    const [payload] = await Promise.all([load(run), load("build-assets/player.js")]);
    const runs = await Promise.all(payload.runs.map(withSources));
    GmpPlayer.mount(host, { ...payload, runs }, { step, follow });
  }

  for (const host of document.querySelectorAll(".gmp-player > [data-run]")) {
    // The player has had its keys by now; mdBook would turn the page on an arrow.
    host.addEventListener("keydown", (event) => event.stopPropagation());
    mount(host).catch((error) => {
      host.textContent = `The player did not start: ${error.message}.`;
      throw error;
    });
  }
})();
