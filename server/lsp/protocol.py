"""JSON-RPC dispatch: handlers run in slices, and every invalid request gets an error response.

pygls sends the server's own requests and notifications. Its dispatcher is not used: it has neither
of those properties, and its built-in documents take time linear in their size on each edit and end
lines at characters, such as a form feed, where editors do not.
"""

import asyncio
import contextlib
import itertools
import json
import logging
from collections.abc import Callable, Generator
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

from cattrs import Converter, transform_error
from lsprotocol import types
from pygls import exceptions
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import MsgId

from ..json_encoder import encode_chunks
from .encoding import CONVERTER, Json
from .scheduler import Scheduler
from .transport import StdoutWriter, listen_on_stdin

logger = logging.getLogger(__name__)

_CHUNKS_PER_WRITE = 200


class RequestFailed(exceptions.JsonRpcException):
    """A well-formed request that is rejected. Editors show the message."""

    CODE = types.LSPErrorCodes.RequestFailed.value


class Handler(NamedTuple):
    params_type: type[Any]
    #: Takes the parameters. For a request, returns the result or `Work` that computes it.
    function: Callable[[Any], object]


class Protocol(LanguageServerProtocol):
    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        self.scheduler = Scheduler()
        #: Returns the handler of a method, or None if the method is not supported.
        self.find_handler: Callable[[str], Handler | None] = lambda _: None
        self._is_initialized = False
        self._is_shut_down = False
        self._incoming_requests: dict[MsgId, Future[Any]] = {}
        self._outgoing_requests: dict[MsgId, Future[Any]] = {}
        self._outgoing_ids = itertools.count(1)

    def run_event_loop(self) -> int:
        """Serve stdin and stdout until the client disconnects, and return the exit status."""

        async def listen_forever() -> None:
            listen_on_stdin(self._receive_message, self.exit_event_loop)
            await asyncio.Event().wait()

        self.set_writer(StdoutWriter(self.exit_event_loop))
        with contextlib.suppress(SystemExit, KeyboardInterrupt):
            asyncio.run(listen_forever())
        return 0 if self._is_shut_down else 1

    def exit_event_loop(self) -> None:
        """Return from `run_event_loop` immediately."""
        raise SystemExit

    def shut_down(self) -> None:
        """Cancel all pending requests, and accept only `exit` from now on."""
        self._is_shut_down = True
        for future in [*self._incoming_requests.values(), *self._outgoing_requests.values()]:
            future.cancel()

    def send_message(self, **members: Any) -> None:
        """Send a message whose `members` may contain lsprotocol objects and encoded fragments."""
        body = encode_chunks({"jsonrpc": self.VERSION, **members}, CONVERTER.unstructure)
        chunks = [f"Content-Length: {sum(map(len, body))}\r\n\r\n", *body]
        assert self.writer is not None
        for start in range(0, len(chunks), _CHUNKS_PER_WRITE):
            self.writer.write("".join(chunks[start : start + _CHUNKS_PER_WRITE]).encode())

    def send_request(
        self,
        method: str,
        params: Any | None = None,
        callback: Callable[[Any], None] | None = None,
        msg_id: MsgId | None = None,
    ) -> Future[Any]:
        """Send a request through pygls, and record its future for `_receive_response`."""
        request_id = f"server-{next(self._outgoing_ids)}" if msg_id is None else msg_id
        future = super().send_request(method, params, callback, request_id)
        self._outgoing_requests[request_id] = future
        future.add_done_callback(lambda _: self._outgoing_requests.pop(request_id, None))
        return future

    def _receive_message(self, body: bytearray) -> None:
        try:
            message = json.loads(body.decode("utf-8", "surrogateescape"))
        except (ValueError, RecursionError) as error:
            self._send_error(None, exceptions.JsonRpcParseError.of(error))
            return
        invalid_request = exceptions.JsonRpcInvalidRequest.of
        match message:
            case {"method": str(method), "id": int(msg_id) | str(msg_id)}:
                self._receive_request(msg_id, method, message)
            case {"method": str(method)} if "id" not in message:
                self._receive_notification(method, message)
            case {"id": int(msg_id) | str(msg_id)} if "result" in message or "error" in message:
                self._receive_response(msg_id, message)
            case {"id": None, "error": error}:
                logger.warning("The client could not parse a message: %s", error)
            case {"id": int(msg_id) | str(msg_id)}:
                self._send_error(msg_id, invalid_request("it has no method"))
            case _:
                self._send_error(None, invalid_request("not a JSON-RPC message"))

    def _receive_request(self, msg_id: MsgId, method: str, message: Json) -> None:
        try:
            self._check_lifecycle(method)
            handler = self.find_handler(method)
            if handler is None:
                raise exceptions.JsonRpcMethodNotFound.of(method)
            if not (self.get_result_type(method) or method.startswith("mlirLens/")):
                raise exceptions.JsonRpcInvalidRequest.of(f"{method} is a notification")
            result = handler.function(_parse_params(message, handler.params_type))
            self._is_initialized = True
            if isinstance(result, Generator):
                is_urgent = method == types.TEXT_DOCUMENT_HOVER
                job = self.scheduler.start_job(result, is_request=True, is_urgent=is_urgent)
                self._incoming_requests[msg_id] = job
                job.add_done_callback(partial(self._finish_request, msg_id, method))
            else:
                self.send_message(id=msg_id, result=result)
        except Exception as error:
            self._report_exception(msg_id, method, error)

    def _finish_request(self, msg_id: MsgId, method: str, job: Future[object]) -> None:
        self._incoming_requests.pop(msg_id, None)
        try:
            if job.cancelled():
                raise exceptions.JsonRpcRequestCancelled
            self.send_message(id=msg_id, result=job.result())
        except Exception as error:
            self._report_exception(msg_id, method, error)

    def _receive_notification(self, method: str, message: Json) -> None:
        if method == types.EXIT:
            self.exit_event_loop()
        if not self._is_initialized or self._is_shut_down or self.get_result_type(method):
            return
        try:
            if method == types.CANCEL_REQUEST:
                params = _parse_params(message, types.CancelParams)
                if job := self._incoming_requests.get(params.id):
                    job.cancel()
            elif handler := self.find_handler(method):
                handler.function(_parse_params(message, handler.params_type))
        except exceptions.JsonRpcInvalidParams as error:
            logger.error("Ignored %s. %s", method, error)
        except Exception:
            logger.exception("Exception in %s", method)

    def _receive_response(self, msg_id: MsgId, message: Json) -> None:
        if request := self._outgoing_requests.get(msg_id):
            if "error" in message:
                request.set_exception(exceptions.JsonRpcException(str(message["error"])))
            else:
                request.set_result(message["result"])

    def _check_lifecycle(self, method: str) -> None:
        if self._is_shut_down:
            raise exceptions.JsonRpcInvalidRequest.of("the server was shut down")
        if not self._is_initialized and method != types.INITIALIZE:
            raise exceptions.JsonRpcServerNotInitialized
        if self._is_initialized and method == types.INITIALIZE:
            raise exceptions.JsonRpcInvalidRequest.of("the server is initialized already")

    def _report_exception(self, msg_id: MsgId, method: str, error: Exception) -> None:
        if not isinstance(error, exceptions.JsonRpcException):
            logger.error("Exception in %s", method, exc_info=error)
            error = exceptions.JsonRpcInternalError(f"mlir-lens failed in {method}: {error!r}")
        self._send_error(msg_id, error)

    def _send_error(self, msg_id: MsgId | None, error: exceptions.JsonRpcException) -> None:
        self.send_message(id=msg_id, error={"code": error.code, "message": error.message})


def _parse_params(message: Json, params_type: type[Any]) -> Any:
    """Return the parameters of `message` as `params_type`. `dict` and `object` get plain JSON."""
    params = message.get("params")
    if params_type in (dict, object):
        if not isinstance(params, params_type):
            raise exceptions.JsonRpcInvalidParams.of("expected an object")
        return params
    try:
        return CONVERTER.structure(params or {}, params_type)
    except Exception as error:
        causes = "; ".join(transform_error(error, path="params"))
        raise exceptions.JsonRpcInvalidParams.of(causes) from error
