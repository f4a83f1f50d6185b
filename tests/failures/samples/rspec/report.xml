<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="7" skipped="1" failures="4" errors="0" time="0.093479" timestamp="2026-12-31T02:04:12+00:00" hostname="runner">
<properties>
<property name="seed" value="8735"/>
</properties>
<testcase classname="spec.shop_spec" name="Shop is fine" file="./spec/shop_spec.rb" time="0.000935"></testcase>
<testcase classname="spec.shop_spec" name="Shop syncs" file="./spec/shop_spec.rb" time="0.000276"><failure message="the sync failed" type="IOError">Failure/Error: raise IOError, &quot;the sync failed&quot;

IOError:
  the sync failed
./lib/shop.rb:6:in `rescue in sync&apos;
./lib/shop.rb:3:in `sync&apos;
./spec/shop_spec.rb:11:in `block (2 levels) in &lt;top (required)&gt;&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:124:in `block in run&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:110:in `loop&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:110:in `run&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec_ext/rspec_ext.rb:12:in `run_with_retry&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:37:in `block (2 levels) in setup&apos;
------------------
--- Caused by: ---
KeyError:
  no tea on the list
  ./lib/shop.rb:2:in `price&apos;</failure></testcase>
<testcase classname="spec.shop_spec" name="Shop is quick" file="./spec/shop_spec.rb" time="0.051402"><failure message="execution expired" type="Timeout::Error">Failure/Error: it(&quot;is quick&quot;) { Timeout.timeout(0.05) { sleep 1 } }

Timeout::Error:
  execution expired
./spec/shop_spec.rb:12:in `sleep&apos;
./spec/shop_spec.rb:12:in `block (3 levels) in &lt;top (required)&gt;&apos;
./spec/shop_spec.rb:12:in `block (2 levels) in &lt;top (required)&gt;&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:124:in `block in run&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:110:in `loop&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:110:in `run&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec_ext/rspec_ext.rb:12:in `run_with_retry&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:37:in `block (2 levels) in setup&apos;</failure></testcase>
<testcase classname="spec.shop_spec" name="Shop is flaky" file="./spec/shop_spec.rb" time="0.000469"></testcase>
<testcase classname="spec.shop_spec" name="Shop is skipped" file="./spec/shop_spec.rb" time="0.000023"><skipped/></testcase>
<testcase classname="spec.shop_spec" name="Shop with tea adds up" file="./spec/shop_spec.rb" time="0.036482"><failure message="
expected: 4
     got: 3

(compared using ==)
" type="RSpec::Expectations::ExpectationNotMetError">Failure/Error: it(&quot;adds up&quot;) { expect(3).to eq 4 }

  expected: 4
       got: 3

  (compared using ==)
./spec/shop_spec.rb:8:in `block (3 levels) in &lt;top (required)&gt;&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:124:in `block in run&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:110:in `loop&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:110:in `run&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec_ext/rspec_ext.rb:12:in `run_with_retry&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:37:in `block (2 levels) in setup&apos;</failure></testcase>
<testcase classname="spec.shop_spec" name="Shop with tea has a price" file="./spec/shop_spec.rb" time="0.000768"><failure message="no tea on the list" type="KeyError">Failure/Error: def self.price(item) = raise(KeyError, &quot;no #{item} on the list&quot;)

KeyError:
  no tea on the list
./lib/shop.rb:2:in `price&apos;
./spec/shop_spec.rb:9:in `block (3 levels) in &lt;top (required)&gt;&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:124:in `block in run&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:110:in `loop&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:110:in `run&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec_ext/rspec_ext.rb:12:in `run_with_retry&apos;
/usr/share/rubygems-integration/all/gems/rspec-retry-0.6.2/lib/rspec/retry.rb:37:in `block (2 levels) in setup&apos;</failure></testcase>
</testsuite>
