import queue
import threading
from functools import partial
from types import SimpleNamespace

from gpexplore.pipeline.tasks import Plan
from gpexplore.runtime.job import checkpoint
from gpexplore.ui.runner import Runner
from gpexplore.ui.server import scheduler
from gpexplore.ui.server.scheduler import QueuedWork, Scheduler

PATIENCE = 30


def submit(to, plan):
    ended = threading.Event()
    work = QueuedWork(plan, lambda work: (work.done or work.error) and ended.set(), owner=object())
    to.submit(work)
    return work, ended


def test_anyones_first_picture_goes_before_anyones_refinement(monkeypatch):
    monkeypatch.setattr(scheduler, "LONG_SECONDS", 1000)
    cores, gate, order = Scheduler(cores=1), threading.Event(), []
    _, early = submit(cores, Plan({"first": gate.wait}, {k: partial(order.append, "refine") for k in range(3)}))
    _, late = submit(cores, Plan({"first": partial(order.append, "first")}))
    gate.set()
    assert early.wait(PATIENCE) and late.wait(PATIENCE)
    assert order == ["first", "refine", "refine", "refine"]


def test_an_urgent_first_picture_has_the_cores_to_itself_and_its_refinement_follows(monkeypatch):
    monkeypatch.setattr(scheduler, "MOST_LEAD_SECONDS", 1000)
    cores, gate, ended = Scheduler(cores=2), threading.Event(), threading.Event()
    plan = Plan({"first": gate.wait}, {"rest": lambda: None})
    cores.submit(work := QueuedWork(plan, lambda work: work.done and ended.set(), object(), urgent=True))
    assert [key for key, _ in work.queue] == ["rest"] and cores.idle_seconds == 0
    gate.set()
    assert ended.wait(PATIENCE)


def test_a_long_task_on_every_core_holds_nobody_up():
    cores, gate = Scheduler(cores=2), threading.Event()
    heavy, _ = submit(cores, Plan(dict.fromkeys(range(4), gate.wait)))
    light, ended = submit(cores, Plan({"answer": lambda: 42}))
    assert ended.wait(PATIENCE)
    assert light.results == {"answer": 42} and not heavy.results
    gate.set()


def test_cancelling_stops_the_running_task_and_drops_the_rest():
    started, stopped, later = threading.Event(), threading.Event(), []

    def endless():
        started.set()
        try:
            while not stopped.wait(0.01):
                checkpoint()
        finally:
            stopped.set()

    work, _ = submit(Scheduler(cores=1), Plan({0: endless, 1: partial(later.append, 1)}))
    assert started.wait(PATIENCE)
    work.cancel()
    assert stopped.wait(PATIENCE)
    assert not later and not work.results


def test_a_failure_ends_its_own_plan_only():
    cores = Scheduler(cores=1)
    failing, failed = submit(cores, Plan({0: lambda: 1 / 0}))
    other, ended = submit(cores, Plan({0: lambda: "fine"}))
    assert failed.wait(PATIENCE) and ended.wait(PATIENCE)
    assert isinstance(failing.error, ZeroDivisionError) and other.results == {0: "fine"}


def test_a_shared_server_stops_a_plan_that_overruns():
    def endless():
        while not threading.Event().wait(0.01):
            checkpoint()

    cores = Scheduler(cores=1)
    cores.most_seconds = 0.05
    work, ended = submit(cores, Plan({"first": endless}))
    assert ended.wait(PATIENCE)
    assert "stops a job after" in str(work.error)


def test_in_a_class_refinements_leave_a_core_free_for_the_next_first_picture(monkeypatch):
    monkeypatch.setattr(scheduler, "LONG_SECONDS", 1000)
    cores, gate, endings = Scheduler(cores=2), threading.Event(), []
    with monkeypatch.context() as held:
        held.setattr(cores, "_dispatch", lambda: None)
        endings += [submit(cores, Plan(rest={0: gate.wait}))[1] for _ in range(8)]
    _, ended = submit(cores, Plan({"first": lambda: 1}))
    assert ended.wait(PATIENCE)
    _, ended = submit(cores, Plan({"first": lambda: 2}))
    assert ended.wait(PATIENCE)
    gate.set()
    assert all(each.wait(PATIENCE) for each in endings)


def test_a_slow_first_picture_still_goes_before_fresh_refinements(monkeypatch):
    monkeypatch.setattr(scheduler, "LONG_SECONDS", 1000)
    cores, gate, order = Scheduler(cores=1), threading.Event(), []
    slow, _ = submit(cores, Plan({0: gate.wait, 1: partial(order.append, "first")}))
    slow.seconds, slow.has_long_tasks = 60, True
    endings = [submit(cores, Plan(rest={0: partial(order.append, "refine")}))[1] for _ in range(4)]
    gate.set()
    assert all(each.wait(PATIENCE) for each in endings)
    assert order == ["first", *["refine"] * 4]


def test_a_headline_and_then_long_waiting_work_go_before_a_newcomers_refinement(monkeypatch):
    monkeypatch.setattr(scheduler, "LONG_SECONDS", 1000)
    cores, gate, order = Scheduler(cores=1), threading.Event(), []
    submit(cores, Plan({0: gate.wait}))
    plans = [
        Plan(rest={name: partial(order.append, name)}, pressing={"headline"}) for name in ("new", "old", "headline")
    ]
    (_, old, headline), endings = zip(*(submit(cores, plan) for plan in plans), strict=True)
    old.seconds, old.submitted, headline.seconds = 5, old.submitted - 600, 5
    gate.set()
    assert all(each.wait(PATIENCE) for each in endings)
    assert order == ["headline", "old", "new"]


def test_a_busy_server_draws_the_first_picture_and_the_headline_before_the_end(monkeypatch):
    monkeypatch.setattr("gpexplore.ui.runner.SCHEDULER", Scheduler(cores=1))
    gates, draws = [threading.Event(), threading.Event()], queue.Queue()
    # Its periodic redraw never comes, as on a busy server.
    session = SimpleNamespace(on_close=id, later=lambda seconds, call: None, soon=lambda call: call())
    plan = Plan({"first": int}, {"headline": gates[0].wait, "rest": gates[1].wait}, {"headline"})
    Runner(session, lambda *_: None, draws.put).start(plan, lambda results, done: draws.put(list(results)))
    assert draws.get(timeout=PATIENCE) == ["first"]
    gates[0].set()
    assert draws.get(timeout=PATIENCE) == ["first", "headline"]
    gates[1].set()
