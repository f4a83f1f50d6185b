<testsuites id="" name="" tests="7" failures="1" skipped="1" errors="3" time="12.19175">
<testsuite name="tests/cart.spec.js" timestamp="2026-12-31T02:04:58.007Z" hostname="chromium" tests="7" failures="1" skipped="1" time="2.064" errors="3">
<testcase name="cart › is fine" classname="tests/cart.spec.js" time="0.005">
</testcase>
<testcase name="cart › adds up" classname="tests/cart.spec.js" time="0.03">
<system-out>
<![CDATA[
[[ATTACHMENT|../../../../../../builds/pw/test-results/tests-cart-cart-adds-up-chromium/error-context.md]]

[[ATTACHMENT|../../../../../../builds/pw/test-results/tests-cart-cart-adds-up-chromium-retry1/error-context.md]]
]]>
</system-out>
<failure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe">
<![CDATA[  [chromium] › tests/cart.spec.js:4:3 › cart › adds up ─────────────────────────────────────────────

    Error: expect(received).toBe(expected) // Object.is equality

    Expected: "4"
    Received: "3"

      2 | test.describe("cart", () => {
      3 |   test("is fine", async () => {});
    > 4 |   test("adds up", async () => { expect("3").toBe("4"); });
        |                                             ^
      5 |   test("syncs", async () => { throw new Error("the sync failed", { cause: new RangeError("no tea on the list") }); });
      6 | });
      7 | test("is quick", async () => { await new Promise((done) => setTimeout(done, 5000)); });
        at /builds/pw/tests/cart.spec.js:4:45

    Error Context: test-results/tests-cart-cart-adds-up-chromium/error-context.md

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Error: expect(received).toBe(expected) // Object.is equality

    Expected: "4"
    Received: "3"

      2 | test.describe("cart", () => {
      3 |   test("is fine", async () => {});
    > 4 |   test("adds up", async () => { expect("3").toBe("4"); });
        |                                             ^
      5 |   test("syncs", async () => { throw new Error("the sync failed", { cause: new RangeError("no tea on the list") }); });
      6 | });
      7 | test("is quick", async () => { await new Promise((done) => setTimeout(done, 5000)); });
        at /builds/pw/tests/cart.spec.js:4:45

    Error Context: test-results/tests-cart-cart-adds-up-chromium-retry1/error-context.md
]]>
</failure>
</testcase>
<testcase name="cart › syncs" classname="tests/cart.spec.js" time="0.015">
<system-out>
<![CDATA[
[[ATTACHMENT|../../../../../../builds/pw/test-results/tests-cart-cart-syncs-chromium/error-context.md]]

[[ATTACHMENT|../../../../../../builds/pw/test-results/tests-cart-cart-syncs-chromium-retry1/error-context.md]]
]]>
</system-out>
<error message="the sync failed" type="Error">
<![CDATA[  [chromium] › tests/cart.spec.js:5:3 › cart › syncs ───────────────────────────────────────────────

    Error: the sync failed

      3 |   test("is fine", async () => {});
      4 |   test("adds up", async () => { expect("3").toBe("4"); });
    > 5 |   test("syncs", async () => { throw new Error("the sync failed", { cause: new RangeError("no tea on the list") }); });
        |                                     ^
      6 | });
      7 | test("is quick", async () => { await new Promise((done) => setTimeout(done, 5000)); });
      8 | test("crashes", async () => { process.exit(3); });
        at /builds/pw/tests/cart.spec.js:5:37
    [cause]: RangeError: no tea on the list
        at /builds/pw/tests/cart.spec.js:5:75

    Error Context: test-results/tests-cart-cart-syncs-chromium/error-context.md

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Error: the sync failed

      3 |   test("is fine", async () => {});
      4 |   test("adds up", async () => { expect("3").toBe("4"); });
    > 5 |   test("syncs", async () => { throw new Error("the sync failed", { cause: new RangeError("no tea on the list") }); });
        |                                     ^
      6 | });
      7 | test("is quick", async () => { await new Promise((done) => setTimeout(done, 5000)); });
      8 | test("crashes", async () => { process.exit(3); });
        at /builds/pw/tests/cart.spec.js:5:37
    [cause]: RangeError: no tea on the list
        at /builds/pw/tests/cart.spec.js:5:75

    Error Context: test-results/tests-cart-cart-syncs-chromium-retry1/error-context.md
]]>
</error>
</testcase>
<testcase name="is quick" classname="tests/cart.spec.js" time="2.004">
<system-out>
<![CDATA[
[[ATTACHMENT|../../../../../../builds/pw/test-results/tests-cart-is-quick-chromium/error-context.md]]

[[ATTACHMENT|../../../../../../builds/pw/test-results/tests-cart-is-quick-chromium-retry1/error-context.md]]
]]>
</system-out>
<error message="Test timeout of 1000ms exceeded." type="Error">
<![CDATA[  [chromium] › tests/cart.spec.js:7:1 › is quick ───────────────────────────────────────────────────

    Test timeout of 1000ms exceeded.

    Error Context: test-results/tests-cart-is-quick-chromium/error-context.md

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Test timeout of 1000ms exceeded.

    Error Context: test-results/tests-cart-is-quick-chromium-retry1/error-context.md
]]>
</error>
</testcase>
<testcase name="crashes" classname="tests/cart.spec.js" time="0">
<error message="worker process exited unexpectedly (code=3, signal=null)" type="Error">
<![CDATA[  [chromium] › tests/cart.spec.js:8:1 › crashes ────────────────────────────────────────────────────

    Error: worker process exited unexpectedly (code=3, signal=null)

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Error: worker process exited unexpectedly (code=3, signal=null)
]]>
</error>
</testcase>
<testcase name="is flaky" classname="tests/cart.spec.js" time="0.01">
<system-out>
<![CDATA[
[[ATTACHMENT|../../../../../../builds/pw/test-results/tests-cart-is-flaky-chromium/error-context.md]]
]]>
</system-out>
</testcase>
<testcase name="is skipped" classname="tests/cart.spec.js">
<properties>
<property name="skip" value="">
</property>
</properties>
<skipped>
</skipped>
</testcase>
</testsuite>
</testsuites>