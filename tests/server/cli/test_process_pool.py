"""The contract with the one private member of `ProcessPoolExecutor` that is used."""

import subprocess
import sys

# The worker sends the length prefix of a result and no body, as if it were killed while sending.
PARTIAL_RESULT = """
import multiprocessing, os, struct, time
from concurrent.futures import ProcessPoolExecutor
from mlir_lens.server.cli.process_pool import _terminate_pool

context = multiprocessing.get_context("fork")
pool, is_sent = ProcessPoolExecutor(1, context), context.Event()
descriptor = pool._result_queue._writer.fileno()

def send_partial_result():
    os.write(descriptor, struct.pack("!i", 1000))
    is_sent.set()
    time.sleep(60)

future = pool.submit(send_partial_result)
is_sent.wait()
_terminate_pool(pool)
print(type(future.exception()).__name__)
"""


def test_pool_terminates_during_a_partly_sent_result():
    command = [sys.executable, "-c", PARTIAL_RESULT]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.stdout == "BrokenProcessPool\n", result.stderr
