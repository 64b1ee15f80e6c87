<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="calc.CalcTest" tests="3" skipped="1" failures="1" errors="0" timestamp="2026-12-31T08:23:46.373Z" hostname="vm" time="0.037">
  <properties/>
  <testcase name="adds" classname="calc.CalcTest" time="0.021">
    <failure message="java.lang.AssertionError: expected:&lt;5&gt; but was:&lt;-1&gt;" type="java.lang.AssertionError">java.lang.AssertionError: expected:&lt;5&gt; but was:&lt;-1&gt;
</failure>
  </testcase>
  <testcase name="zero" classname="calc.CalcTest" time="0.0"/>
  <testcase name="later" classname="calc.CalcTest" time="0.0">
    <skipped/>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
