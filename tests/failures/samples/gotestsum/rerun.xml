<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="8" failures="5" errors="0" time="1.161112">
	<testsuite tests="8" failures="5" time="0.005000" name="example.com/shop/stock" timestamp="2026-12-31T02:04:09Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/shop/stock" name="TestCount/top_shelf" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestCount/top_shelf&#xA;    stock_test.go:5: no column named bay&#xA;--- FAIL: TestCount/top_shelf (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/shop/stock" name="TestCount" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestCount&#xA;--- FAIL: TestCount (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/shop/stock" name="TestFlaky" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestFlaky&#xA;    stock_test.go:7: too early&#xA;--- FAIL: TestFlaky (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/shop/stock" name="TestCount/top_shelf" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestCount/top_shelf&#xA;    stock_test.go:5: no column named bay&#xA;--- FAIL: TestCount/top_shelf (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/shop/stock" name="TestCount" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestCount&#xA;--- FAIL: TestCount (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/shop/stock" name="TestSkip" time="0.000000">
			<skipped message="=== RUN   TestSkip&#xA;    stock_test.go:4: later&#xA;--- SKIP: TestSkip (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/shop/stock" name="TestFine" time="0.000000"></testcase>
		<testcase classname="example.com/shop/stock" name="TestFlaky" time="0.000000"></testcase>
	</testsuite>
</testsuites>