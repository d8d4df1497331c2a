<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="1" time="1.319" timestamp="2026-12-25T14:17:37.431571+00:00"><testcase classname="test_size" name="test_crash" time="0.013"><failure message="KeyError: 'k'">test_size.py:4: in test_crash
    assert {}["k"], "ORACLE"
           ^^^^^^^
E   KeyError: 'k'</failure></testcase></testsuite></testsuites>
