// The socket to the demo. It reconnects by itself, and then repeats the wishes that had no answer.
// The demo knows a wish by this page's id and its number, so it carries out each only once.

// Milliseconds.
const RETRY_AFTER = 1000;

const address = new URL(`channel?page=${Math.random().toString(36).slice(2)}`, location.href.replace(/^http/, "ws"));
let socket, sent = 0;

// The wishes that wait for an answer, by their number. The first is the welcome, which opening the socket asks for.
export const waiting = new Map([[0, { wish: {}, since: Date.now(), answered() {} }]]);

function send(id) {
  if (id > 0 && socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ ...waiting.get(id).wish, id }));
}

// Resolves to the error, if there is one.
export function ask(wish, since) {
  return new Promise((answered) => {
    waiting.set(++sent, { wish, since, answered });
    send(sent);
  });
}

// A socket's first frame goes to `onGreeting`, and the others to `onNews`.
export function connect(listeners) {
  socket = new WebSocket(address);
  socket.onopen = () => [...waiting.keys()].forEach(send);
  socket.onmessage = ({ data }) => {
    const news = JSON.parse(data);
    if (news.commands) return listeners.onGreeting(news);
    listeners.onNews(news);
    waiting.get(news.answered)?.answered(news.error);
    waiting.delete(news.answered);
    listeners.onSettled();
  };
  socket.onclose = () => {
    listeners.onLost();
    setTimeout(connect, RETRY_AFTER, listeners);
  };
}
