// Warns of code that reads the project's files with System.IO. That works in the editor and fails in an exported game,
// whose files are in a pack.

using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Filbert.Compiler;

/// <summary>
/// Finds reads whose path is known to start from the working folder or the program's. A path is followed back through
/// variables, parameters and the project's own methods. One whose start is not known gets no warning.
/// </summary>
internal sealed class ProjectFileReads(Compilation compilation)
{
    /// <summary>How the names of the methods of <c>File</c> and <c>Directory</c> that read begin.</summary>
    private static readonly string[] s_readers =
        ["Read", "Open", "Exists", "Enumerate", "GetFiles", "GetDirectories", "GetFileSystemEntries"];

    private static readonly string[] s_opened = ["StreamReader", "FileStream", "FileInfo", "DirectoryInfo"];

    private static readonly string[] s_projectFolders =
    [
        "System.IO.Directory.GetCurrentDirectory", "System.Environment.CurrentDirectory",
        "System.AppContext.BaseDirectory", "System.AppDomain.BaseDirectory",
    ];

    private readonly Dictionary<SyntaxTree, SemanticModel> _models = [];

    // The variables that have been followed for the current read. Code may assign them in a cycle.
    private readonly HashSet<ISymbol> _followed = new(SymbolEqualityComparer.Default);

    public IEnumerable<Diagnostic> Find()
    {
        foreach (SyntaxNode node in compilation.SyntaxTrees.SelectMany(Candidates))
        {
            _followed.Clear();
            if (CallOf(OperationOf(node)) is var (method, arguments)
                && IsRead(method, arguments)
                && IsInProject(arguments.FirstOrDefault(it => it.Parameter?.Ordinal == 0)?.Value))
            {
                string type = method.ContainingType.Name;
                string name = method.MethodKind == MethodKind.Constructor ? type : $"{type}.{method.Name}";
                yield return Diagnostic.Create(Warnings.ReadsProject, node.GetLocation(), name);
            }
        }
    }

    /// <summary>The calls that may be reads, judged by their text, since binding every call would be slow.</summary>
    private static IEnumerable<SyntaxNode> Candidates(SyntaxTree tree)
    {
        string text = tree.ToString();
        bool mayOpen = s_opened.Any(text.Contains);
        return tree.GetRoot().DescendantNodes().Where(node => node switch
        {
            InvocationExpressionSyntax call => IsReaderName(NameOf(call.Expression)),
            BaseObjectCreationExpressionSyntax => mayOpen,
            _ => false,
        });
    }

    private static string NameOf(ExpressionSyntax expression) => expression switch
    {
        MemberAccessExpressionSyntax access => access.Name.Identifier.ValueText,
        MemberBindingExpressionSyntax binding => binding.Name.Identifier.ValueText,
        SimpleNameSyntax name => name.Identifier.ValueText,
        _ => "",
    };

    private static bool IsReaderName(string name) =>
        name != "OpenWrite" && s_readers.Any(start => name.StartsWith(start, StringComparison.Ordinal));

    private static (IMethodSymbol Method, IArgumentOperation[] Arguments)? CallOf(IOperation? operation) =>
        operation switch
        {
            IInvocationOperation call => (call.TargetMethod, [.. call.Arguments]),
            IObjectCreationOperation { Constructor: { } constructor } creation =>
                (constructor, [.. creation.Arguments]),
            _ => null,
        };

    private static bool IsRead(IMethodSymbol method, IArgumentOperation[] arguments) =>
        method is { Parameters: [{ Type.SpecialType: SpecialType.System_String }, ..], ContainingType: var type }
        && type.ContainingNamespace.ToDisplayString() == "System.IO"
        && (method.MethodKind == MethodKind.Constructor
            ? s_opened.Contains(type.Name)
            : type.Name is "File" or "Directory")
        && !arguments.Any(argument => argument.Value is IFieldReferenceOperation
        {
            Field: { ContainingType.Name: "FileMode", Name: not "Open" },
        });

    private static string NameOf(ISymbol member) => $"{member.ContainingType.FullName()}.{member.Name}";

    /// <summary>Whether a path is absolute on any system, or is a URL.</summary>
    private static bool IsAbsolute(string path) =>
        path is ['/' or '\\' or '~' or '%', ..] or [_, ':', ..] || path.Contains("://", StringComparison.Ordinal);

    private bool IsInProject(IOperation? path) => path switch
    {
        { ConstantValue: { HasValue: true, Value: var constant } } =>
            constant is string { Length: > 0 } text && !IsAbsolute(text) && text[0] != '{',
        IConversionOperation conversion => IsInProject(conversion.Operand),
        IBinaryOperation { OperatorKind: BinaryOperatorKind.Add } sum => IsInProject(sum.LeftOperand),
        IInterpolatedStringOperation { Parts: [var first, ..] } => IsInProject(first),
        IInterpolatedStringTextOperation text => IsInProject(text.Text),
        IInterpolationOperation hole => IsInProject(hole.Expression),
        IConditionalOperation choice => IsInProject(choice.WhenTrue) || IsInProject(choice.WhenFalse),
        ICoalesceOperation choice => IsInProject(choice.Value) || IsInProject(choice.WhenNull),
        IArrayCreationOperation { Initializer: { } items } => items.ElementValues.Any(IsInProject),
        ICollectionExpressionOperation items => items.Elements.Any(IsInProject),
        IArrayElementReferenceOperation item => IsInProject(item.ArrayReference),
        IInvocationOperation call => IsResultInProject(call),
        ILocalReferenceOperation local => MayHoldProjectPath(local.Local),
        IParameterReferenceOperation parameter => MayHoldProjectPath(parameter.Parameter),
        IMemberReferenceOperation { Member: var member } =>
            s_projectFolders.Contains(NameOf(member)) || MayHoldProjectPath(member),
        _ => false,
    };

    private bool IsResultInProject(IInvocationOperation call)
    {
        IOperation[] values =
        [
            .. call.Arguments.OrderBy(it => it.Parameter?.Ordinal).SelectMany(argument => argument switch
            {
                { Value: IArrayCreationOperation { Initializer: { } items } } => items.ElementValues,
                { Value: ICollectionExpressionOperation items } => items.Elements,
                _ => [argument.Value],
            }),
        ];
        return NameOf(call.TargetMethod) switch
        {
            // An absolute part of a combined path replaces all that comes before it.
            "System.IO.Path.Combine" when values.Any(it => it.ConstantValue.Value is string part && IsAbsolute(part)) =>
                false,
            "System.IO.Path.GetFullPath" => IsInProject(values[0]) && values is [_],
            "System.IO.Path.Combine" or "System.IO.Path.Join" or "System.IO.Path.ChangeExtension"
                or "System.String.Format" or "System.String.Concat" => IsInProject(values.FirstOrDefault()),
            var name => s_projectFolders.Contains(name) || MayHoldProjectPath(call.TargetMethod),
        };
    }

    /// <summary>Whether the project's code gives a variable such a path, or returns one from a method.</summary>
    private bool MayHoldProjectPath(ISymbol symbol) =>
        !symbol.DeclaringSyntaxReferences.IsEmpty && _followed.Add(symbol)
        && DeclaredValues(symbol).Concat(AssignedValues(symbol)).Any(IsInProject);

    private IEnumerable<IOperation?> DeclaredValues(ISymbol symbol) =>
        from declaration in symbol.DeclaringSyntaxReferences
        let syntax = declaration.GetSyntax()
        from value in syntax is ForEachStatementSyntax loop
            ? [loop.Expression]
            : syntax.DescendantNodes().Select(node => node switch
            {
                EqualsValueClauseSyntax clause when clause.Parent == syntax => clause.Value,
                ArrowExpressionClauseSyntax arrow => arrow.Expression,
                ReturnStatementSyntax result => result.Expression,
                _ => null,
            })
        where value is not null
        select OperationOf(value);

    /// <summary>The values that are assigned to a variable, or passed for a parameter.</summary>
    private IEnumerable<IOperation?> AssignedValues(ISymbol symbol)
    {
        bool IsIt(ISymbol? other) => SymbolEqualityComparer.Default.Equals(other?.OriginalDefinition, symbol);

        foreach (SyntaxNode node in compilation.SyntaxTrees.SelectMany(tree => tree.GetRoot().DescendantNodes()))
        {
            if (node is AssignmentExpressionSyntax { OperatorToken.ValueText: "=" or "??=" } assignment
                && NameOf(assignment.Left) == symbol.Name
                && IsIt(ModelOf(node).GetSymbolInfo(assignment.Left).Symbol))
            {
                yield return OperationOf(assignment.Right);
            }
            else if (symbol is IParameterSymbol { ContainingSymbol: var method }
                && node is InvocationExpressionSyntax call && NameOf(call.Expression) == method.Name)
            {
                yield return CallOf(OperationOf(call))?.Arguments.FirstOrDefault(it => IsIt(it.Parameter))?.Value;
            }
        }
    }

    private IOperation? OperationOf(SyntaxNode node) => ModelOf(node).GetOperation(node);

    private SemanticModel ModelOf(SyntaxNode node)
    {
        if (!_models.TryGetValue(node.SyntaxTree, out SemanticModel? model))
        {
            _models[node.SyntaxTree] = model = compilation.GetSemanticModel(node.SyntaxTree);
        }
        return model;
    }
}
