<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="1" time="2.038" timestamp="2026-12-25T14:17:22.584336+00:00"><testcase classname="test_size" name="test_size" time="0.205"><failure message="AssertionError: ORACLE&#10;assert 1 == 2">test_size.py:2: in test_size
    assert 1 == 2, "ORACLE"
E   AssertionError: ORACLE
E   assert 1 == 2</failure></testcase></testsuite></testsuites>
