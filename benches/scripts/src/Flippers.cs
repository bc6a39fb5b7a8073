using Filbert;

public class Flipper : Entity
{
    bool _isFlipped;

    void OnUpdate(float delta)
    {
        GetComponent<Sprite>().FlipX = _isFlipped = !_isFlipped;
    }
}
