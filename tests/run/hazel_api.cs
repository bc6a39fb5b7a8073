// The parts of Hazel's API that its sample scene has no use for.

using System;
using Hazel;

class Sign : Entity
{
    void OnCreate()
    {
        TextComponent text = GetComponent<TextComponent>();
        Console.WriteLine($"> {text.Text} {text.Color} {text.Kerning} {text.LineSpacing}");
        text.Text += " zurück";
        text.Color = new Vector4(new Vector3(0.25f), 1);
        text.Kerning *= 2;
        text.LineSpacing += 1;
    }
}

class Spinner : Entity
{
    void OnCreate() =>
        GetComponent<Rigidbody2DComponent>().ApplyLinearImpulse(new Vector2(6, 0), new Vector2(0, 0.25f), true);

    void OnTriggerEnter(Entity other)
    {
        Vector2 velocity = GetComponent<Rigidbody2DComponent>().LinearVelocity;
        Console.WriteLine($"> met {other.ID} at {velocity.Length():0.0}");
    }
}
