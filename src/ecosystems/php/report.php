<?php
// PHP runs this before each script. It has PHPUnit write a JUnit report, however it was started.
(static function () {
    $folder = getenv('OMGHC_PHP_REPORTS');
    $words = $_SERVER['argv'] ?? [];
    if (!$folder || !$words || !preg_match('/^phpunit(-[\d.]+)?(\.phar)?$/', basename($words[0]))) {
        return;
    }
    // Only the outermost run counts: a test may start a runner of its own.
    putenv('OMGHC_PHP_REPORTS');
    unset($_SERVER['OMGHC_PHP_REPORTS'], $_ENV['OMGHC_PHP_REPORTS']);
    $report = sprintf('%s/%.6F-%d.phpunit', $folder, microtime(true), getmypid());
    foreach ($words as $at => $word) {
        if (preg_match('/^--log-junit(?:=(.+))?$/', $word, $found)) {
            $own = $found[1] ?? $words[$at + 1] ?? '';
            register_shutdown_function(static function () use ($own, $report) {
                is_file($own) && copy($own, $report);
            });
            return;
        }
    }
    array_splice($_SERVER['argv'], 1, 0, ['--log-junit', $report]);
    $_SERVER['argc'] = count($_SERVER['argv']);
})();
