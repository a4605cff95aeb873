import subprocess
import sys


def test_a_message_comes_after_the_results_before_it():
    script = "from aspectstream.cli.output.terminal import *; write_line(b'table'); say('total')"
    output = subprocess.check_output([sys.executable, "-E", "-c", script], stderr=subprocess.STDOUT)
    assert output == b"table\ntotal\n"
