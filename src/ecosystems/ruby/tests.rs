use crate::ecosystems::results::tests::{detected, listed, read_with};

#[cfg(unix)]
#[test]
fn rspec_and_minitest_are_read_by_name() {
    let reports =
        [("1.ruby", include_str!("recorded/rspec.txt")), ("2.ruby", include_str!("recorded/minitest.txt"))];
    let results = read_with("", &reports);
    assert_eq!(
        listed(&results),
        [
            "spec/calc_spec.rb > Calc > adds Failed",
            "spec/calc_spec.rb > Calc > adds #2 Passed",
            "spec/calc_spec.rb > Calc > waits Skipped",
            "spec/calc_spec.rb > Calc > with \"zero\" > is expected to eq 0 Passed",
            "test/calc_test.rb::Calc::sums Passed",
            "test/calc_test.rb::CalcTest::test_adds Failed",
            "test/calc_test.rb::CalcTest::test_waits Skipped",
        ]
    );
    assert_eq!(results.tests["test/calc_test.rb::CalcTest::test_adds"].message, "Expected: 1\n  Actual: 2");
    assert!(!results.is_cut_short);

    let results = read_with("", &[("1.ruby", include_str!("recorded/unloadable.txt"))]);
    assert_eq!(results.tests["spec/broken_spec.rb"].suite.as_deref(), Some("spec/broken_spec.rb"));
}

#[test]
fn a_report_without_its_end_is_cut_short() {
    let report = include_str!("recorded/rspec.txt").replace("finished", "");
    assert!(read_with("", &[("1.ruby", &report)]).is_cut_short);
}

#[test]
fn the_runner_is_detected() {
    let (spec, test) = (("spec/a/b_spec.rb", ""), ("test/test_a.rb", ""));
    assert_eq!(detected(&[spec]), ["rspec"]);
    assert_eq!(detected(&[spec, ("Gemfile", "gemspec"), ("a.gemspec", "'rspec'")]), ["bundle exec rspec"]);
    assert_eq!(detected(&[test, ("Rakefile", "Rake::TestTask.new"), ("Gemfile", "gem 'a'")]), ["rake test"]);
    assert_eq!(
        detected(&[test, ("Rakefile", "task :test"), ("Gemfile", "gem 'rake'")]),
        ["bundle exec rake test"]
    );
    assert!(detected(&[("Gemfile", "gem 'jekyll'"), ("Rakefile", "task :test")]).is_empty());
}
