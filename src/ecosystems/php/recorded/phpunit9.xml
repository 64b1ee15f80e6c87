<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="/checkout/tests" tests="7" assertions="3" errors="2" warnings="0" failures="1" skipped="2" time="0.029264">
    <testsuite name="App\Tests\CalcTest" file="/checkout/tests/CalcTest.php" tests="7" assertions="3" errors="2" warnings="0" failures="1" skipped="2" time="0.029264">
      <testcase name="testAdds" class="App\Tests\CalcTest" classname="App.Tests.CalcTest" file="/checkout/tests/CalcTest.php" line="4" assertions="1" time="0.019974"/>
      <testsuite name="App\Tests\CalcTest::testRows" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.000920">
        <testcase name="testRows with data set #0" class="App\Tests\CalcTest" classname="App.Tests.CalcTest" file="/checkout/tests/CalcTest.php" line="6" assertions="1" time="0.000055"/>
        <testcase name="testRows with data set &quot;two.x&quot;" class="App\Tests\CalcTest" classname="App.Tests.CalcTest" file="/checkout/tests/CalcTest.php" line="6" assertions="1" time="0.000865">
          <failure type="PHPUnit\Framework\ExpectationFailedException">App\Tests\CalcTest::testRows with data set "two.x" (2)
Failed asserting that 2 is identical to 1.

/checkout/tests/CalcTest.php:6</failure>
        </testcase>
      </testsuite>
      <testcase name="testLater" class="App\Tests\CalcTest" classname="App.Tests.CalcTest" file="/checkout/tests/CalcTest.php" line="8" assertions="0" time="0.000306">
        <skipped/>
      </testcase>
      <testcase name="testIncomplete" class="App\Tests\CalcTest" classname="App.Tests.CalcTest" file="/checkout/tests/CalcTest.php" line="9" assertions="0" time="0.007355">
        <skipped/>
      </testcase>
      <testcase name="testRisky" class="App\Tests\CalcTest" classname="App.Tests.CalcTest" file="/checkout/tests/CalcTest.php" line="10" assertions="0" time="0.000045">
        <error type="PHPUnit\Framework\RiskyTestError">App\Tests\CalcTest::testRisky
This test did not perform any assertions

/checkout/tests/CalcTest.php:10</error>
      </testcase>
      <testcase name="testThrows" class="App\Tests\CalcTest" classname="App.Tests.CalcTest" file="/checkout/tests/CalcTest.php" line="11" assertions="0" time="0.000664">
        <error type="Error">App\Tests\CalcTest::testThrows
Error: Call to undefined function App\Tests\nothing()

/checkout/tests/CalcTest.php:11</error>
      </testcase>
    </testsuite>
  </testsuite>
</testsuites>
