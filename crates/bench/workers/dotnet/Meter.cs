using System.Diagnostics;

namespace Cipherlab;

/// <summary>Adds up the wall time and the process's CPU time of stretches of work.</summary>
internal sealed class Meter
{
    private long wallTicks;
    private TimeSpan user;
    private TimeSpan system;

    /// <summary>Times calls, after an eighth as many untimed ones to refill the caches.</summary>
    public static Line Repeat(long iterations, Action call)
    {
        Calls(iterations / 8, call);
        var meter = new Meter();
        meter.Time(() => Calls(iterations, call));
        return meter.ToLine();
    }

    public static void Calls(long count, Action call)
    {
        for (long i = 0; i < count; i++)
        {
            call();
        }
    }

    public static long Nanoseconds(long ticks) => (long)(ticks * (1e9 / Stopwatch.Frequency));

    /// <summary>What the process has used so far.</summary>
    public static Line Usage()
    {
        var (user, system) = CpuTime();
        return WithUsage(new Line("usage"), user, system);
    }

    public void Time(Action work)
    {
        var before = CpuTime();
        var start = Stopwatch.GetTimestamp();
        work();
        wallTicks += Stopwatch.GetTimestamp() - start;
        var after = CpuTime();
        user += after.User - before.User;
        system += after.System - before.System;
    }

    public Line ToLine() => WithUsage(new Line("sample").With("wall-ns", Nanoseconds(wallTicks)), user, system);

    private static Line WithUsage(Line line, TimeSpan user, TimeSpan system)
    {
        using var process = Process.GetCurrentProcess();
        // macOS reports no peak, so its present size stands in.
        var peak = Math.Max(process.PeakWorkingSet64, process.WorkingSet64);
        return line.With("user-ns", (long)user.TotalNanoseconds)
            .With("system-ns", (long)system.TotalNanoseconds).With("peak-bytes", peak);
    }

    private static (TimeSpan User, TimeSpan System) CpuTime()
    {
#if NET9_0_OR_GREATER
        var usage = Environment.CpuUsage;
        return (usage.UserTime, usage.PrivilegedTime);
#else
        using var process = Process.GetCurrentProcess();
        return (process.UserProcessorTime, process.PrivilegedProcessorTime);
#endif
    }
}
