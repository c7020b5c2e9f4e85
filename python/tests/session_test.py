import time
import unittest
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
from numpy.testing import assert_array_equal
from support import FOREVER, floats, load, run_script

import mrt


class SessionTest(unittest.TestCase):
    def test_each_has_its_own_state(self):
        model = load("toolbox.ptl")
        other = mrt.Session(model)
        model.accumulate(floats(1, 2))
        self.assertEqual(model.accumulate(floats(1, 2)), (4, 2))
        self.assertEqual(other.call("accumulate", x=floats(1, 2)), (2, 1))
        model.session.set_attribute("calls", 10)
        self.assertEqual((model.accumulate(floats(0, 0))[1], other.get_attribute("calls")), (11, 1))
        model.session.reset()
        assert_array_equal(model.session.get_attribute("total"), [0, 0])

    def test_settings(self):
        model = load("stateless.ptl")
        first = model.draw()
        model.session.configure(seed=1)
        self.assertNotEqual(model.draw(), first)
        model.session.configure(seed=0, half_precision=True)
        self.assertEqual(model.draw(), first)
        model.session.configure(timeout=0.01)
        with self.assertRaises(TimeoutError):
            model(floats(0))

        model, picture = load("bindings.ptl"), np.ones((1, 3, 2, 2), np.float32)
        self.assertTrue(model.channels_last(picture).flags.c_contiguous)
        model.session.configure(keep_strides=True)
        self.assertEqual(model.channels_last(picture).strides[1], 4)

    def test_results_give_their_memory_back(self):
        session = load("toolbox.ptl").session
        result = session(np.ones(100_000, np.float32))
        self.assertGreaterEqual(session.statistic(mrt.Statistic.LIVE_BYTES), result.nbytes)
        del result
        session.trim()
        self.assertEqual(session.statistic(mrt.Statistic.LIVE_BYTES), 0)
        self.assertEqual(session.statistic(mrt.Statistic.CACHED_BYTES), 0)

    def test_a_profile_has_the_operators_of_its_block(self):
        model = load("toolbox.ptl")
        with model.session.profile() as runs:
            model.project(floats(1, 2, 3))
        model.project(floats(1, 2, 3))
        self.assertEqual([run.operator for run in runs], ["mrt::linear"])
        self.assertIn("[3]", runs[0].arguments)
        self.assertGreater(runs[0].milliseconds, 0)

    def test_a_watcher_gets_results_and_may_end_the_call(self):
        model = load("toolbox.ptl")
        with model.session.profile(results=True) as runs:
            result = model.project(floats(1, 2, 3))
        self.assertEqual((runs[0].layers, runs[0].operations), (["linear"], 12))
        assert_array_equal(runs[0].results[0], result)
        with self.assertRaises(ZeroDivisionError), model.session.watch(lambda run: 1 / 0):
            model.project(floats(1, 2, 3))
        assert_array_equal(model.project(floats(1, 2, 3)), result)

    def test_rewinding_and_forking(self):
        model = load("toolbox.ptl")
        model.accumulate(floats(1, 2))
        snapshot, fork = model.session.save(), model.session.fork()
        self.assertEqual(model.accumulate(floats(0, 10)), (12, 2))
        self.assertEqual(fork.call("accumulate", floats(0, 5)), (7, 2))
        model.session.restore(snapshot)
        self.assertEqual(model.accumulate(floats(0, 1)), (3, 2))
        with self.assertRaisesRegex(ValueError, "another model"):
            load("toolbox.ptl").session.restore(snapshot)

    def test_a_call_releases_the_gil(self):
        model, flag = load("stateless.ptl"), floats(0)
        model.session.configure(timeout=60)
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(model, flag)
            while flag[0] == 0 and not waiting.done():
                time.sleep(0.001)
            mrt.Session(model).call("release", flag)
            self.assertEqual(waiting.result(), 2)

    def test_threads_take_turns(self):
        model = load("toolbox.ptl")
        with ThreadPoolExecutor(8) as pool:
            counts = pool.map(lambda _: model.accumulate(floats(1, 1))[1], range(2000))
        self.assertEqual(sorted(counts), list(range(1, 2001)))

    def test_another_thread_cancels(self):
        model = load("toolbox.ptl")
        with ThreadPoolExecutor() as pool:
            call = pool.submit(model.count, FOREVER)
            while not wait([call], 0.01).done:
                model.session.cancel()
        self.assertIsInstance(call.exception(), mrt.CancelledError)
        self.assertEqual(model.count(4), 1)


class ProcessTest(unittest.TestCase):
    def assert_prints(self, output, script):
        done = run_script(script)
        self.assertEqual(
            (done.returncode, done.stderr, done.stdout.split()), (0, "", output.split())
        )

    def test_ctrl_c_ends_a_call_under_any_handler(self):
        script = """
            def interrupted(model):
                flag = floats(0)
                def interrupt():
                    while flag[0] == 0:
                        time.sleep(0.001)
                    os.kill(os.getpid(), signal.SIGINT)
                    time.sleep(0.2)
                    flag[0] = 5
                threading.Thread(target=interrupt).start()
                try:
                    print(model(flag))
                except BaseException as error:
                    print(type(error).__name__)

            model = load("stateless.ptl")
            for handler in signal.default_int_handler, lambda *_: print("own"), signal.SIG_IGN:
                signal.signal(signal.SIGINT, handler)
                interrupted(model)
        """
        self.assert_prints("KeyboardInterrupt own CancelledError 5", script)

    def test_ctrl_c_spares_the_call_that_is_waited_for(self):
        script = """
            signal.signal(signal.SIGINT, signal.default_int_handler)
            model, flag = load("stateless.ptl"), floats(0)
            threading.Thread(target=lambda: print(model(flag))).start()
            while flag[0] == 0:
                time.sleep(0.001)
            main = threading.get_ident()
            try:
                threading.Timer(0.1, signal.pthread_kill, [main, signal.SIGINT]).start()
                model.draw()
            except KeyboardInterrupt:
                print("interrupted")
            flag[0] = 5
        """
        self.assert_prints("interrupted 5", script)

    def test_ctrl_c_ends_a_load(self):
        script = """
            signal.signal(signal.SIGINT, signal.default_int_handler)
            def observe(event, details):
                print(event.name)
                if event == mrt.Event.LOAD_STARTED:
                    signal.raise_signal(signal.SIGINT)
            try:
                load("convnet.pt", observer=observe)
            except KeyboardInterrupt:
                print("interrupted")
        """
        self.assert_prints("LOAD_STARTED LOAD_FAILED interrupted", script)

    def test_python_exits_while_daemons_are_in_calls_and_callbacks(self):
        script = """
            def repeat(model):
                while True:
                    model(floats(1))
            class SlowExit:
                def __del__(self, sleep=time.sleep):
                    sleep(0.2)
            for options in {}, {"observer": lambda *_: time.sleep(0.001)}:
                model = load("toolbox.ptl", **options)
                threading.Thread(target=repeat, args=[model], daemon=True).start()
            keeper = load("bindings.ptl")
            keeper.swap(floats(1))
            sys.slow_exit = SlowExit()
            time.sleep(0.05)
            print("done")
        """
        self.assert_prints("done", script)

    def test_a_forked_child_goes_on_with_the_model(self):
        script = """
            import warnings
            warnings.simplefilter("ignore")  # On forking with threads.
            model, x = mrt.load(MODELS / "toolbox.ptl", threads=2), np.ones(10**6, np.float32)
            model(x)
            if os.fork() == 0:
                print(model(x)[-1])
            else:
                print(os.wait()[1])
        """
        self.assert_prints("6.0 0", script)
