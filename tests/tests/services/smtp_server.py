"""aiosmtpd, which takes mail only after STARTTLS. Usage: smtp_server.py PORT"""

import asyncio
import ssl
import sys

from aiosmtpd.handlers import Sink
from aiosmtpd.smtp import SMTP


async def main() -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("server.pem", "server.key")
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(Sink(), hostname="test", tls_context=context, require_starttls=True),
        "127.0.0.1",
        int(sys.argv[1]),
    )
    await server.serve_forever()


asyncio.run(main())
