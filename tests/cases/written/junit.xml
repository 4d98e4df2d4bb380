<?xml version="1.0" encoding="utf-8"?>
<testsuites name="lemmata" failures="0" errors="0" skipped="0" tests="1" time="0.102">
  <testsuite name="ok.toml" failures="0" errors="0" skipped="0" tests="1" time="0.102">
    <testcase name="easy" classname="ok.toml" time="0.102" file="ok.toml" line="1">
      <properties>
        <property name="verdict" value="proved" />
      </properties>
      <system-out>log(1+x) &lt;= x for x &gt; -1
proved: the kernel checked 4 steps</system-out>
    </testcase>
  </testsuite>
</testsuites>
