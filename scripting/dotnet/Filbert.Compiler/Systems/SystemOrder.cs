// Puts systems in order: by class name and then as declared, except as [Before] and [After] require.

using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

internal static class SystemOrder
{
    /// <summary>Sorts the systems, and reports the orders that can't be followed.</summary>
    /// <param name="systems">The valid systems, in the default order.</param>
    /// <param name="methods">Every method of the scripts.</param>
    /// <param name="diagnostics">Receives the errors.</param>
    public static List<SystemDeclaration> Sort(
        List<SystemDeclaration> systems, IMethodSymbol[] methods, List<Diagnostic> diagnostics)
    {
        IMethodSymbol[] marked = [.. methods.Where(Symbols.Has<SystemAttribute>)];
        foreach (SystemDeclaration system in systems)
        {
            system.After.AddRange(Named<AfterAttribute>(system));
            foreach (SystemDeclaration later in Named<BeforeAttribute>(system))
            {
                later.After.Add(system);
            }
        }
        var (sorted, path) = (new List<SystemDeclaration>(), new List<SystemDeclaration>());
        systems.ForEach(Visit);
        return sorted;

        void Report(SystemDeclaration system, string problem) =>
            diagnostics.Add(system.Method.Report(Warnings.SystemConflict, system.Method.Name, problem));

        IEnumerable<SystemDeclaration> Named<TAttribute>(SystemDeclaration system)
        {
            foreach (string name in system.Method.Attributes<TAttribute>().Select(it => it[0] as string ?? ""))
            {
                IMethodSymbol[] found = system.Resolve(name, marked);
                if (found.Length > 1)
                {
                    Report(
                        system, $"several systems are named '{name}'; write \"{found[0].ContainingType.Name}.{name}\"");
                }
                found =
                    found is [] ? [.. marked.Where(it => SystemDeclaration.EndsWith(it.ContainingType, name))] : found;
                List<SystemDeclaration> others =
                    systems.FindAll(it => it != system && found.Contains(it.Method, SymbolEqualityComparer.Default));
                if (found is [])
                {
                    Report(system, $"it is ordered by '{name}', which is neither a system nor a class of systems");
                }
                else if (others is not [] && !others.Exists(it => it.Stage == system.Stage))
                {
                    Report(
                        system, $"'{name}' is in another stage, and stages have a fixed order; remove that attribute");
                }
                foreach (SystemDeclaration other in others.Where(it => it.Stage == system.Stage))
                {
                    yield return other;
                }
            }
        }

        void Visit(SystemDeclaration system)
        {
            if (path.IndexOf(system) is >= 0 and var start)
            {
                string cycle = string.Join(" after ", path[start..].Append(system).Select(it => it.Method.Name));
                Report(system, $"its order is a circle ({cycle}); remove one of those [Before] or [After] attributes");
            }
            else if (!sorted.Contains(system))
            {
                path.Add(system);
                system.After.ForEach(Visit);
                path.Remove(system);
                sorted.Add(system);
            }
        }
    }
}
