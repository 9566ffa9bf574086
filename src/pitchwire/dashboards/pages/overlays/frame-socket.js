// The websocket that delivers an overlay's frames. It reconnects after every disconnection.

const RETRY_DELAY_MS = 500;
/** The gateway sends an empty heartbeat message after five idle seconds. */
const IDLE_TIMEOUT_MS = 12000;

/**
 * Calls `onFrame` with each frame, and with null on disconnection. Returns an unsubscribe function.
 */
export function subscribeToFrames(gateway, query, onFrame) {
  let socket;
  let timer;

  function closeSocket() {
    clearTimeout(timer);
    if (!socket) return;
    Object.assign(socket, { onmessage: null, onclose: null }).close();
    socket = null;
  }

  function handleDisconnect() {
    closeSocket();
    timer = setTimeout(openSocket, RETRY_DELAY_MS);
    onFrame(null);
  }

  function resetIdleTimeout() {
    clearTimeout(timer);
    timer = setTimeout(handleDisconnect, IDLE_TIMEOUT_MS);
  }

  function openSocket() {
    try {
      socket = new WebSocket(gateway.buildUrl("/ws/graphics", query).replace(/^http/, "ws"));
    } catch {
      return handleDisconnect(); // A playout system's `gateway` field may be an invalid URL.
    }
    resetIdleTimeout();
    socket.onclose = handleDisconnect;
    socket.onmessage = ({ data }) => {
      resetIdleTimeout();
      const frame = JSON.parse(data);
      if (frame.desk) onFrame(frame);
    };
  }

  openSocket();
  return closeSocket;
}
