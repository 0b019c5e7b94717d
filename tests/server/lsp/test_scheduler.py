import asyncio

import pytest

from mlir_lens.server.lsp import scheduler
from mlir_lens.server.lsp.scheduler import SHORT_JOB_SLICES, Scheduler


@pytest.fixture(autouse=True)
def one_step_per_slice(monkeypatch):
    monkeypatch.setattr(scheduler, "SLICE_SECONDS", 0)


def run_steps(name, steps, finished):
    for _ in range(steps):
        yield None
    finished.append(name)


async def test_short_work_goes_first_then_long_requests_in_order_then_the_background():
    jobs, finished, long = Scheduler(), [], SHORT_JOB_SLICES * 2
    futures = [
        jobs.start_job(run_steps("diagnostics", long, finished)),
        jobs.start_job(run_steps("hints", long * 3, finished), is_request=True),
        jobs.start_job(run_steps("tokens", long, finished), is_request=True),
        jobs.start_job(run_steps("completion", 5, finished), is_request=True),
    ]
    await asyncio.gather(*map(asyncio.wrap_future, futures))
    assert finished == ["completion", "hints", "tokens", "diagnostics"]


async def test_cancelled_work_goes_no_further():
    jobs, finished = Scheduler(), []
    jobs.start_job(run_steps("cancelled", 2, finished)).cancel()
    await asyncio.wrap_future(jobs.start_job(run_steps("other", 10, finished)))
    assert finished == ["other"]


async def test_short_and_urgent_requests_precede_new_background_work():
    jobs, finished = Scheduler(), []
    futures = [
        jobs.start_job(run_steps("diagnostics", 2, finished)),
        jobs.start_job(run_steps("hover", SHORT_JOB_SLICES * 2, finished), True, is_urgent=True),
        jobs.start_job(run_steps("hints", 10, finished), is_request=True),
    ]
    await asyncio.gather(*map(asyncio.wrap_future, futures))
    assert finished == ["hints", "hover", "diagnostics"]
