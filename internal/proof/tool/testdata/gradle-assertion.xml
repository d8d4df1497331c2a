<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="store.StoreTest" tests="1" skipped="0" failures="1" errors="0" timestamp="2026-12-25T14:19:36.605Z" time="1.99">
  <properties/>
  <testcase name="size()" classname="store.StoreTest" time="1.311">
    <failure message="org.opentest4j.AssertionFailedError: ORACLE ==&gt; expected: &lt;1&gt; but was: &lt;2&gt;" type="org.opentest4j.AssertionFailedError">org.opentest4j.AssertionFailedError: ORACLE ==&gt; expected: &lt;1&gt; but was: &lt;2&gt;
	at org.junit.jupiter.api.AssertionFailureBuilder.build(AssertionFailureBuilder.java:151)
	at org.junit.jupiter.api.AssertionFailureBuilder.buildAndThrow(AssertionFailureBuilder.java:132)
	at org.junit.jupiter.api.AssertEquals.failNotEqual(AssertEquals.java:197)
	at org.junit.jupiter.api.AssertEquals.assertEquals(AssertEquals.java:150)
	at org.junit.jupiter.api.Assertions.assertEquals(Assertions.java:563)
	at store.StoreTest.size(StoreTest.java:4)
	at java.base/java.lang.reflect.Method.invoke(Method.java:569)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
</failure>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
