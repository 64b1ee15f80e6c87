# Writes one line of JSON for each result of RSpec and minitest. It loads no library, since Bundler must choose them.
module OmghcReport
  class << self
    # Only the outermost run counts: a test may start a runner of its own.
    def start(reporter)
      folder = ENV.delete("OMGHC_RUBY_REPORTS") or return
      @reporter = reporter
      @file = File.join(folder, "#{Time.now.strftime('%s%N')}-#{Process.pid}.ruby")
      @root = Dir.pwd
      File.write(@file, "")
    end

    def result(reporter, path, name, status, message = "", place = "")
      path = path.empty? ? "" : File.expand_path(path, @root)
      fields = { file: path, name: name, status: status, message: message, place: place }
      write(reporter, "{#{fields.map { |key, value| "\"#{key}\":#{quote(value)}" }.join(',')}}")
    end

    def write(reporter, line)
      File.write(@file, "#{line}\n", mode: "ab") if reporter.equal?(@reporter)
    end

    def quote(value)
      text = value.to_s.dup.force_encoding("UTF-8").scrub
      "\"#{text.gsub(/["\\\x00-\x1f]/) { |char| format('\u%04x', char.ord) }}\""
    end
  end

  module Specs
    def start(*)
      OmghcReport.start(self)
      super
    end

    def example_finished(example)
      result = example.execution_result
      status = result.status == :pending ? :skipped : result.status
      groups = example.example_group.parent_groups.reverse.map(&:description)
      name = [*groups, example.description].join(" > ")
      message = result.exception ? "#{result.exception.class}: #{result.exception.message.strip}" : ""
      about = example.metadata
      OmghcReport.result(self, about[:rerun_file_path] || about[:file_path], " > #{name}", status, message, about[:scoped_id])
      super
    end

    # A file that can't be loaded is reported before the start.
    def notify_non_example_exception(error, context)
      OmghcReport.start(self)
      path = context[/while loading (.+?\.rb)/, 1]
      OmghcReport.result(self, path || "", path ? "" : context.lines.first.strip, :failed, "#{error.class}: #{error.message}")
      super
    end

    def finish(*)
      OmghcReport.write(self, "finished")
      super
    end
  end

  module Tests
    def start(*)
      OmghcReport.start(self)
      super
    end

    def record(result)
      status = result.skipped? ? :skipped : result.passed? ? :passed : :failed
      path = result.respond_to?(:source_location) ? Array(result.source_location).first.to_s : ""
      owner = result.respond_to?(:klass) ? result.klass : result.class
      # The number in a spec's name changes when another is put before it.
      name = "::#{owner}::#{result.name.to_s.sub(/\Atest_\d{4}_/, '')}"
      OmghcReport.result(self, path, name, status, result.failures.map(&:message).join("\n"), result.name)
      super
    end

    def report(*)
      OmghcReport.write(self, "finished")
      super
    end
  end

  HOOKS = { "RSpec::Core::Reporter" => Specs, "Minitest::CompositeReporter" => Tests }.freeze
  NAME = Module.instance_method(:name)

  if ENV["OMGHC_RUBY_REPORTS"]
    TracePoint.new(:end) do |trace|
      hook = HOOKS[NAME.bind(trace.self).call]
      trace.self.prepend(hook) if hook
    end.enable
  end
end
