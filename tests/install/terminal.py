"""Running shells: with a script, or at a terminal as a person does."""

import os
import select
import subprocess


def shell(command, **environment):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", command],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def type_into(command, keys, **environment):
    """Types at an interactive shell, which the keys must end."""
    keyboard, terminal = os.openpty()
    with subprocess.Popen(
        ["setsid", "--ctty", "--wait", *command],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "dumb"} | environment,
    ) as process:
        os.write(keyboard, keys.encode())
        screen = b""
        for _ in range(3000):
            if process.poll() is not None:
                break
            if select.select([keyboard], [], [], 0.02)[0]:
                screen += os.read(keyboard, 65536)
        process.kill()
    os.close(terminal)
    os.close(keyboard)
    assert process.returncode == 0, screen.decode()
