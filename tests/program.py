"""A bot as a program, as the tests name it with `exec:`. Its first argument says how it behaves."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

habit, *wants = sys.argv[1:]
Path(f"{os.getpid()}.pid").touch()
print("I am", habit, file=sys.stderr)
print(json.dumps({"protocol": 2 if habit == "newer" else 1, "wants": wants}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    answer = {"pick": request["legal"][request["seed"] % len(request["legal"])]}
    if habit == "logs":
        with open(f"{os.getpid()}.log", "a") as log:
            log.write(line)
    elif habit == "moves":
        answer = {"move": "H9 H9 HT HT" if request["refusal"] else "BJ"}
    elif habit == "errs" and request["seed"] % 10 < 3:
        answer = {"pick": "no idea"}
    elif habit == "dawdles" and request["phase"] == "bury":
        time.sleep(0.4)  # too slow only over a whole move
    elif habit == "dies":
        sys.exit(3)
    elif habit == "hangs":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        Path(f"{child.pid}.pid").touch()
        Path("stuck").touch()
        child.wait()
    elif habit == "babbles":
        answer = "thinking..."
    while habit == "floods":
        print("x" * 999, end="")
    print(json.dumps(answer), flush=True)
