<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="/builds/php/tests" tests="8" assertions="5" errors="2" warnings="0" failures="3" skipped="1" time="0.005614">
    <testsuite name="Shop\Tests\CartTest" file="/builds/php/tests/CartTest.php" tests="8" assertions="5" errors="2" warnings="0" failures="3" skipped="1" time="0.005614">
      <testcase name="testFine" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/builds/php/tests/CartTest.php" line="4" assertions="1" time="0.003477"/>
      <testcase name="testRaised" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/builds/php/tests/CartTest.php" line="5" assertions="0" time="0.000616">
        <error type="OutOfBoundsException">Shop\Tests\CartTest::testRaised
OutOfBoundsException: No tea on the list

/builds/php/src/Prices.php:3
/builds/php/tests/CartTest.php:5</error>
      </testcase>
      <testcase name="testWrapped" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/builds/php/tests/CartTest.php" line="6" assertions="0" time="0.000200">
        <error type="RuntimeException">Shop\Tests\CartTest::testWrapped
RuntimeException: The sync failed

/builds/php/src/Prices.php:4
/builds/php/tests/CartTest.php:6</error>
      </testcase>
      <testcase name="testEqual" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/builds/php/tests/CartTest.php" line="7" assertions="1" time="0.000914">
        <failure type="PHPUnit\Framework\ExpectationFailedException">Shop\Tests\CartTest::testEqual
Failed asserting that two strings are identical.
--- Expected
+++ Actual
@@ @@
-'four'
+'three'

/builds/php/tests/CartTest.php:7</failure>
      </testcase>
      <testsuite name="Shop\Tests\CartTest::testSize" tests="3" assertions="3" errors="0" warnings="0" failures="2" skipped="0" time="0.000215">
        <testcase name="testSize with data set &quot;small&quot;" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/builds/php/tests/CartTest.php" line="9" assertions="1" time="0.000089"/>
        <testcase name="testSize with data set &quot;large&quot;" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/builds/php/tests/CartTest.php" line="9" assertions="1" time="0.000088">
          <failure type="PHPUnit\Framework\ExpectationFailedException">Shop\Tests\CartTest::testSize with data set "large" (9)
Failed asserting that 9 is identical to 1.

/builds/php/tests/CartTest.php:9</failure>
        </testcase>
        <testcase name="testSize with data set #0" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/builds/php/tests/CartTest.php" line="9" assertions="1" time="0.000038">
          <failure type="PHPUnit\Framework\ExpectationFailedException">Shop\Tests\CartTest::testSize with data set #0 (7)
Failed asserting that 7 is identical to 1.

/builds/php/tests/CartTest.php:9</failure>
        </testcase>
      </testsuite>
      <testcase name="testSkip" class="Shop\Tests\CartTest" classname="Shop.Tests.CartTest" file="/builds/php/tests/CartTest.php" line="11" assertions="0" time="0.000193">
        <skipped/>
      </testcase>
    </testsuite>
  </testsuite>
</testsuites>
