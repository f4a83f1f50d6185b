<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="6"
	failures="3"
	disabled="1"
	skipped="0"
	hostname=""
	time="2"
	timestamp="2026-12-31T02:04:14"
	>
	<testcase name="fine" classname="fine" time="0.003221" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="prices" classname="prices" time="0.00194956" status="fail">
		<failure message=""/>
		<system-out>Loading the list
error: no tea on the list
</system-out>
	</testcase>
	<testcase name="crashed" classname="crashed" time="0.00194909" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
	<testcase name="slow" classname="slow" time="1.00345" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
	<testcase name="flaky" classname="flaky" time="0.00294965" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="skip" classname="skip" time="0" status="disabled">
		<system-out>Disabled</system-out>
	</testcase>
</testsuite>
