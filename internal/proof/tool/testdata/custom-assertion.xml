<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="1" disabled="0" errors="0" time="0.013" timestamp="2026-12-25T14:15:35.927" name="AllTests">
  <testsuite name="Store" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2026-12-25T14:15:35.940">
    <testcase name="size" file="size_test.cc" line="3" status="run" result="completed" time="0" timestamp="2026-12-25T14:15:35.940" classname="Store">
      <failure message="size_test.cc:3&#x0A;Expected equality of these values:&#x0A;  size&#x0A;    Which is: 2&#x0A;  1&#x0A;ORACLE" type=""><![CDATA[size_test.cc:3
Expected equality of these values:
  size
    Which is: 2
  1
ORACLE]]></failure>
    </testcase>
  </testsuite>
</testsuites>
