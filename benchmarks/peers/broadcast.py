"""`websockets.broadcast`, uncompressed. Each line received on /control is broadcast."""

import sys

import uvloop
from websockets.asyncio.server import broadcast, serve

subscribers = set()


async def handle_connection(socket):
    if socket.request.path == "/control":
        async for message in socket:
            for line in message.split("\n"):
                broadcast(subscribers, line)
            await socket.send("sent")
    else:
        subscribers.add(socket)
        await socket.wait_closed()


async def main():
    async with serve(handle_connection, "127.0.0.1", int(sys.argv[1]), compression=None) as server:
        await server.serve_forever()


uvloop.run(main())
