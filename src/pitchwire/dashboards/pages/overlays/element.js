// The web component behind every overlay. It implements the OGraf v1 life cycle.

import { Gateway } from "../shared/gateway.js";
import { subscribeToFrames } from "./frame-socket.js";
import { Stage } from "./stage.js";

const ANIMATION_MS = 500;
const OK = { statusCode: 200 };

const waitMilliseconds = (milliseconds) =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Returns the element class. `names` are the graphics to render, and `data` the field defaults. If
 * `isOperated`, a graphic is visible only while it is taken in at the gateway. `css` is the
 * stylesheet's text, or a promise of it.
 */
export function createGraphicClass(
  { names, data: defaults, isOperated = false, preview = {} },
  css,
) {
  return class extends HTMLElement {
    constructor() {
      super();
      this.stage = new Stage(this.attachShadow({ mode: "open" }), names, isOperated);
      this.fields = { ...defaults };
      this.session = null;
      this.unsubscribe = null;
    }

    async load({ data } = {}) {
      const session = (this.session = {});
      this.stage.freeze(false);
      this.setFields(data);
      const cssText = await css;
      if (this.session === session) {
        this.stage.open(cssText);
        // Resolve with the first frame rendered, unless the gateway is slow or unreachable.
        await Promise.race([this.subscribe(), waitMilliseconds(1000)]);
      }
      return OK;
    }

    async dispose() {
      if (this.unsubscribe) this.unsubscribe();
      this.session = null;
      this.unsubscribe = null;
      this.fields = { ...defaults };
      this.stage.close();
      return OK;
    }

    /** The graphic has one step, 0. Any other step ends it. */
    async playAction({ goto, delta, skipAnimation } = {}) {
      const currentStep = this.stage.playing ? 0 : -1;
      const step = Number.isInteger(goto)
        ? goto
        : currentStep + (Number.isInteger(delta) ? delta : 1);
      await this.play(step === 0, skipAnimation);
      return { ...OK, currentStep: step === 0 ? 0 : undefined };
    }

    async stopAction({ skipAnimation } = {}) {
      await this.play(false, skipAnimation);
      return OK;
    }

    async updateAction({ data } = {}) {
      this.setFields(data);
      return OK;
    }

    async customAction({ id } = {}) {
      if (id !== "freeze" && id !== "release") {
        return { statusCode: 400, statusMessage: `There is no action ${id}` };
      }
      this.stage.freeze(id === "freeze");
      // The gateway sends frames only on change, but a new socket receives the current one.
      if (id === "release" && this.unsubscribe) this.subscribe();
      return OK;
    }

    /** A call may interrupt a running animation: CSS reverses the transition. */
    play(playing, instant = false) {
      this.stage.update({ playing, instant });
      return waitMilliseconds(instant ? 0 : ANIMATION_MS);
    }

    setFields(data) {
      const { gateway, token } = this.fields;
      for (const [name, value] of Object.entries(data || {})) {
        if (typeof value === "string") this.fields[name] = value || defaults[name];
      }
      this.gateway = new Gateway(this.fields.gateway, this.fields.token);
      this.stage.update({ fields: this.fields, gateway: this.gateway });
      const hasConnectionChanged = gateway !== this.fields.gateway || token !== this.fields.token;
      if (hasConnectionChanged && this.unsubscribe) this.subscribe();
    }

    /** Opens a new connection. Resolves on the first frame or the first connection failure. */
    subscribe() {
      const graphic = isOperated && names.length > 1 ? [] : names;
      if (this.unsubscribe) this.unsubscribe();
      return new Promise((resolve) => {
        this.unsubscribe = subscribeToFrames(this.gateway, { graphic, ...preview }, (frame) => {
          this.stage.receive(frame);
          resolve();
        });
      });
    }
  };
}
