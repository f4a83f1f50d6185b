<testsuites><testsuite name="Shop.Tests.dll" tests="4" skipped="1" failures="2">
<testcase classname="Shop.Tests.CartTests" name="IsFine"/>
<testcase classname="Shop.Tests.CartTests" name="IsSkipped"><skipped/></testcase>
<testcase classname="Shop.Tests.CartTests" name="Syncs"><failure type="failure" message="System.InvalidOperationException : the sync failed&#xA;---- System.Collections.Generic.KeyNotFoundException : no tea on the list">at Shop.Prices.Sync() in /builds/shop/Shop/Prices.cs:line 14
   at Shop.Tests.CartTests.Syncs() in /builds/shop/Shop.Tests/CartTests.cs:line 9
----- Inner Stack Trace -----
   at Shop.Prices.Of(String item) in /builds/shop/Shop/Prices.cs:line 6
   at Shop.Prices.Sync() in /builds/shop/Shop/Prices.cs:line 12</failure></testcase>
<testcase classname="Shop.Tests.CartTests" name="AddsUp(size: 3)"><failure type="failure" message="Assert.Equal() Failure: Values differ&#xA;Expected: 4&#xA;Actual:   3">at Shop.Tests.CartTests.AddsUp(Int32 size) in /builds/shop/Shop.Tests/CartTests.cs:line 17</failure></testcase>
</testsuite></testsuites>
