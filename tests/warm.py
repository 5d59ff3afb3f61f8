"""Start Snakemake and its jobs as forks of a server that has imported the libraries.

The tests start hundreds of jobs, and imports would be most of each. The server imports nothing of
the package, so a run may bring its own copy.
"""

import gc
import json
import multiprocessing
import os
import runpy
import socket
import subprocess
import sys
import tempfile
from functools import cache, partial
from importlib import import_module
from socketserver import ForkingUnixStreamServer, StreamRequestHandler

LIBRARIES = [
    *("snakemake.cli", "astropy.table", "astropy.io.fits", "astropy.wcs", "astropy.coordinates"),
    *("scipy.stats", "scipy.signal", "scipy.cluster", "sklearn.cluster", "pandas", "pydantic.main"),
    *("healpy", "healsparse", "ducc0", "numba", "pyccl", "emcee", "sacc", "matplotlib.pyplot"),
]


def snakemake(arguments, folder, env):
    """The exit status of Snakemake, and all that it and its jobs print."""
    with tempfile.NamedTemporaryFile("r") as output:
        request = {"folder": str(folder), "env": env, "output": output.name}
        return _ask(_address(), request | {"arguments": list(map(str, arguments))}), output.read()


@cache
def _address():
    server = subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE, text=True)
    return server.stdout.readline().strip()


def _ask(address, request):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        connection.sendall(json.dumps(request).encode() + b"\n")
        return int(connection.recv(16))


def _run(address, folder, env, output, arguments=None, script=None):
    from snakemake import cli
    from snakemake.script import PythonScript

    def execute_script(fname, edit=False):
        request = {"folder": folder, "env": dict(os.environ), "output": output, "script": fname}
        if status := _ask(address, request):
            raise subprocess.CalledProcessError(status, fname)

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:1] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), stream.fileno())
    if script:
        runpy.run_path(script, run_name="__main__")
    else:
        PythonScript.execute_script = staticmethod(execute_script)
        cli.main(arguments)


class _Handler(StreamRequestHandler):
    def handle(self):
        run = partial(_run, self.server.server_address, **json.loads(self.rfile.readline()))
        process = multiprocessing.get_context("fork").Process(target=run)
        process.start()
        process.join()
        self.wfile.write(b"%d" % process.exitcode)


def _serve():
    """Until the process that started this one ends."""
    parent = os.getppid()
    for name in LIBRARIES:
        import_module(name)
    sys.modules["numba"].njit(lambda: 0)()  # The first call loads its compiler.
    gc.freeze()
    with (
        tempfile.TemporaryDirectory() as folder,
        ForkingUnixStreamServer(f"{folder}/socket", _Handler) as server,
    ):
        server.timeout = 1
        print(server.server_address, flush=True)
        while os.getppid() == parent:
            server.handle_request()


if __name__ == "__main__":
    _serve()
